"""Do cryptographic instructions pay on a network processor?"""

from npemu.studies import Bench, Findings, Study
from npemu.studies.catalog.extensions import gain_claims, kernel_claims, sections
from npemu.studies.catalog.extensions.measures import Measures

TOPICS = {
    "C1": "Rates",
    "C2": "Operation mix",
    "C3": "Key set-up",
    "C4": "Gain from the extensions",
    "C5": "No rotates",
    "C6": "Limits",
    "C7": "Value prediction",
}


def evaluate(bench: Bench) -> Findings:
    measures = Measures(bench)
    measures.run_all()
    claims = [*kernel_claims.claims(measures), *gain_claims.claims(measures)]
    return Findings(
        sorted(claims, key=lambda claim: claim.finding),
        sections.sections(measures),
        sections.summary(measures),
        topics=TOPICS,
    )


STUDY = Study(
    title="Cryptographic instructions on the microengines",
    source="Burke, McDonald and Austin, Architectural Support for Fast Symmetric-Key "
    "Cryptography, ASPLOS 2000",
    about=[
        "The paper profiled eight ciphers on a superscalar Alpha, and proposed instructions for them. "
        "This study asks the same questions of the classic kernels, in CBC, with every optimisation on.",
        "Rates are bytes per 1,000 ME cycles over a whole run, so they include filling the S-box cache. "
        "Unless a row says otherwise, it judges one ME whose eight threads have a 4 KB session each, with "
        "each cipher's default keys. On sixteen MEs a session is 1 KB. Key set-up and the value probe use "
        "one thread, as a session is serial.",
        "The machines differ too much for figures to agree, so the ledger judges each finding's shape. "
        "Nothing was fitted.",
    ],
    limits=[
        "No such chip was built. The latencies of the instructions are the paper's or assumed, and their "
        "cost in area and clock rate is not modelled.",
        "The paper compared hand-written kernels with compiled ones. Here both sides are the same "
        "microcode, with other library macros.",
        "These are the classic kernels. Our DES permutes a bit at a time in every round, which flatters "
        "xbox, and our RC6 has 20 rounds where the paper's had 18.",
        "The dataflow limit is that of the microcode as written, with one step for each instruction or "
        "reference. Other code for the same cipher would have another.",
    ],
    evaluate=evaluate,
    quick_omits="sixteen MEs, each extension alone, and most session lengths and limits. Its rounds are not "
    "unrolled and its sessions are short, so its verdicts can differ from the full form's",
)
