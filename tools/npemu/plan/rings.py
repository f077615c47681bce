"""The pipeline's scratch rings. Each ME takes from the ring of its own number."""

from collections.abc import Mapping
from typing import NamedTuple

from npemu.ciphers.forms import Role
from npemu.plan.memory import AddressSpace
from npemu.plan.refusals import NoRoom

_SMALLEST = 128  # words
_MEANS_EMPTY = 1 << 26


class Ring(NamedTuple):
    address: int
    words: int

    @property
    def base(self) -> int:
        """The value of its SCRATCH_RING_BASE register."""
        return ((self.words // _SMALLEST).bit_length() - 1) << 30 | _MEANS_EMPTY | self.address


def lay_out_rings(
    space: AddressSpace, stages: Mapping[Role, int], workers: Mapping[int, int], chunk: int
) -> dict[int, Ring]:
    """A thread has at most one item in each ring, so a ring with room for them all cannot overflow."""
    threads, words = sum(workers.values()), chunk // 4
    needs = {stages["reader"]: 2 * threads, stages["writer"]: (2 + words) * threads}
    needs |= {me: (1 + words) * count for me, count in workers.items()}
    sizes = {me: max(_SMALLEST, 1 << need.bit_length()) for me, need in needs.items()}
    if (total := 4 * sum(sizes.values())) > space.free("scratch"):
        raise NoRoom(["the set of rings"], total, "scratch", space.free("scratch"), advice="Use fewer --mes.")
    # Each is aligned to its size, which leaves no gaps if the largest come first.
    order = sorted(sizes, key=lambda me: -sizes[me])
    return {
        me: Ring(space.take("rings", "scratch", 4 * sizes[me], align=4 * sizes[me]), sizes[me])
        for me in order
    }
