"""One reader, several workers and one writer, as Duta, Michiu and Stoica built on desktop processors."""

from npemu.studies import Bench, Findings, Study
from npemu.studies.catalog.pipeline import interleaving, shares, waiting

_TOPICS = {"D1": "Where the time goes", "D2": "Polling against sleeping"}


def _evaluate(bench: Bench) -> Findings:
    parts = [experiment(bench) for experiment in (interleaving.evaluate, shares.evaluate, waiting.evaluate)]
    return Findings.joined(parts, _TOPICS)


STUDY = Study(
    title="A pipeline of reader, workers and writer",
    source='Duta, Michiu and Stoica, "Accelerating Encryption Algorithms Using Parallelism"',
    about=[
        "The paper encrypts one file with AES, in CBC and in interleaved CBC (ICBC), on desktop processors "
        "and GPUs. Here the file is one flow in RDRAM, and the code is the classic AES-128 kernel on the "
        "stock chip. A rate is that of the whole run, with start-up and drain.",
        "The machines differ, so a row asks whether a finding's shape carries over. Nothing was fitted. "
        "A criterion was fixed before its runs, and a cause was sought after them.",
    ],
    limits=[
        "The paper's files have 1 MB to 1.4 GB, and these inputs are smaller than any of them.",
        "There is no disk, file system or GPU. Reading and writing mean RDRAM and the scratch rings.",
        "The paper did not measure polling, so those rows test its opinion and have no figure to meet.",
    ],
    evaluate=_evaluate,
    quick_omits="the inputs of 1, 64 and 256 KB, RC5, and the starved workers",
)
