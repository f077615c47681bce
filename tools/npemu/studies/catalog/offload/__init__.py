"""Does a shared crypto unit beat software, although the text must cross the buses four times?"""

from npemu.studies import Bench, Findings, Study
from npemu.studies.catalog.offload import claims, sections

_TOPICS = {
    "O1": "Software against shared units",
    "O2": "The four crossings",
    "O3": "Hardware in each ME instead",
}


def _evaluate(bench: Bench) -> Findings:
    parts = sections.all_sections(bench)
    return Findings(claims.judge(bench), parts, claims.summary(bench), _TOPICS)


STUDY = Study(
    title="Software, instructions or a crypto unit",
    source="the conclusion of Tan, Lin, Yin and Li, Optimization and Benchmark of Cryptographic Algorithms "
    "on Network Processors, IEEE Micro, 2004",
    about=[
        "The paper doubts that a crypto unit which the MEs share would beat software, since the text must "
        "cross the buses four times: from RDRAM to an ME, to the unit, back, and to RDRAM. It proposes "
        "hardware in each ME instead. It measured neither, so these rows test an opinion, and a row that "
        "holds is one in which the doubt is right.",
        "Software is the tuned kernel on the stock chip. Instructions is the faster of two kernels on "
        "ixp2800-crypto: the tuned one, and the classic one with long bursts. The other three are "
        "--kernel offload: with the two units of ixp2850, with one unit for each cluster, and with one for "
        "each ME. MEs are taken from the clusters in turn.",
        "Unless a row says otherwise, the work is that of IPsec: AES-128-CBC and then HMAC-SHA-1. A packet "
        "is a flow in RDRAM with a key of its own. A rate is that of the whole run. The criteria were fixed "
        "before the runs, and nothing was fitted to them.",
    ],
    limits=[
        "No timing of the IXP2850's units was printed. Ours was chosen to suit the vendor's claim of "
        "10 Gbit/s, so reaching that rate here validates nothing. The section on slower units, and "
        "--uncertainty, show how much rests on it.",
        "The instruction is npemu's own, and all text passes through an ME's registers. The real units "
        "could also read RBUF and write TBUF.",
        "No packet is received or sent, so a rate here may exceed the line's. In a gateway the text also "
        "enters and leaves RDRAM, and other MEs must receive and transmit it.",
        "A unit that belongs to one ME is still reached over its cluster's buses. Only the instructions are "
        "inside an ME.",
        "No kernel is tuned for the instructions. The classic one uses them, but reads each packet's round "
        "keys from SRAM for every block, and the tuned one is written for the stock chip.",
        "Software gets its round keys from the host, and a unit expands each key itself. Chip area is not "
        "counted.",
    ],
    evaluate=_evaluate,
    judge=claims.judge,
    quick_omits="the packets of 256 bytes, 2 to 8 MEs, AES and 3DES alone, and the slower units",
)
