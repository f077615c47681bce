"""What the page's script needs to draw the timeline, packed to keep the page small."""

from itertools import pairwise
from typing import Any

from npemu.analysis.attribution import charged_line, frames
from npemu.asm import Image
from npemu.emulator.replies import Completed
from npemu.machine.topology import TITLES
from npemu.render.html.listing import Listing
from npemu.runner.recording import STAGES, Recording, stage_edges

STATES = ("executing", "aborted", "stalled")


def timeline_data(recording: Recording, listing: Listing) -> dict[str, Any]:
    """Times count from the window's start. common.js unpacks the rows."""
    kinds: dict[tuple[str, str, str, int], int] = {}
    images = list({id(image): image for image in recording.images.values()}.values())

    def packed(reference: Completed) -> list[int]:
        target = reference["target"]
        name = f"{TITLES[target]} {reference['action']} {reference['region']}".strip()
        kind = kinds.setdefault((name, target, reference["unit"], reference["bytes"]), len(kinds))
        stages = (end - start for start, end in pairwise(stage_edges(reference)))
        return [kind, reference["pc"], reference["address"], reference["issued"] - recording.start, *stages]

    mes: dict[int, dict[str, Any]] = {
        me: {"id": me, "image": list(map(id, images)).index(id(image)), "threads": []}
        for me, image in recording.images.items()
    }
    for thread in recording.threads:
        spans = [[STATES.index(s.state), s.start - recording.start, s.cycles, s.pc] for s in thread.spans]
        lanes = [list(map(packed, lane)) for lane in thread.lanes]
        mes[thread.me]["threads"].append({"id": thread.context, "spans": spans, "lanes": lanes})
    return {
        "start": recording.start,
        "clock_mhz": recording.clock_mhz,
        "cycles": max(1, recording.end - recording.start),
        "states": STATES,
        "stages": STAGES,
        "kinds": list(kinds),
        "targets": [
            (name, title) for name, title in TITLES.items() if any(kind[1] == name for kind in kinds)
        ],
        "mes": list(mes.values()),
        "images": [_words(image, listing) for image in images],
    }


def _words(image: Image, listing: Listing) -> list[list[Any]]:
    """For each word: which of its lines is charged for it; their ids, innermost first; and C's microcode."""
    numbers = {file.path: n for n, file in enumerate(listing.files)}
    words = []
    for pc in range(len(image.words)):
        chain, compiled = frames(image, pc), image.compiled_word(pc)
        ids = [f"f{numbers[frame.file]}-{frame.line}" for frame in chain]
        words.append([chain.index(charged_line(chain)), ids, *([compiled.text] if compiled else [])])
    return words
