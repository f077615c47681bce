"""A file cut into one contiguous chunk for each worker, as Barnes and others did on multicore processors."""

from npemu.studies import Bench, Findings, Study
from npemu.studies.catalog.chunks import copies, input_size, workers

_TOPICS = {"E1": "More workers", "E2": "Input size", "E3": "Shared against private"}


def _evaluate(bench: Bench) -> Findings:
    parts = [experiment(bench) for experiment in (workers.evaluate, input_size.evaluate, copies.evaluate)]
    return Findings.joined(parts, _TOPICS)


STUDY = Study(
    title="One chunk for each worker",
    source="Barnes, Fernando, Mettananda and Ragel, "
    '"Improving the Throughput of the AES Algorithm with Multicore Processors"',
    about=[
        "The paper cuts a file into one contiguous chunk for each worker, and encrypts the chunks "
        "independently with AES. Here a worker is a chain of ICBC with one chunk, and the code is the "
        "classic AES-128 kernel on the stock chip. Workers are dealt to the MEs in turn, so 16 have an ME "
        "each and 128 fill every thread. Any more wait for a thread. A rate is that of the whole run, with "
        "start-up and drain.",
        "The machines differ, so a row asks whether a finding's shape carries over. Nothing was fitted. "
        "A criterion was fixed before its runs, and a cause was sought after them.",
    ],
    limits=[
        "The paper's rates belong to its processors, and no row compares ours with them.",
        "An ME has no processes. E3 is our own analogy: it counts the copying of tables, and nothing of an "
        "operating system's work. A real fork copies a page only when it is written.",
        "But for E3's copies, the host loads the tables and the key schedule, at no cost in cycles.",
    ],
    evaluate=_evaluate,
    quick_omits="inputs over 16 KB, four of the nine worker counts, the chip of two MEs and its row, and the "
    "copies in local memory",
)
