"""A routing table as the trie that microcode/packets/forward.uc walks."""

from npemu.plan.packets.routes import Routes

_STRIDES = (16, 4, 4, 4, 4)  # the bits of an address that each level takes
_ROUTE = 1 << 31


def trie_of(routes: Routes) -> bytes:
    """The levels in turn, each with its nodes in order of their prefixes.

    A new node starts as copies of the entry above it, and longer prefixes then overwrite shorter ones. So a
    walk never has to remember a match, or go back.
    """
    import numpy as np

    prefixes = {length: np.fromiter(ports, np.int64) for length, ports in routes.ports.items()}
    nodes, inherited = np.zeros(1, np.int64), np.zeros(1, np.uint32)
    levels, above, end = [], 0, 0
    for stride in _STRIDES:
        depth = above + stride
        level = np.repeat(inherited, 1 << stride)
        for length in sorted(each for each in prefixes if (above < each or not above) and each <= depth):
            ports = routes.ports[length].values()
            entries = np.fromiter((0 if port is None else _ROUTE | port for port in ports), np.uint32)
            first = prefixes[length] << depth - length
            places = np.searchsorted(nodes, first >> stride) << stride | first % (1 << stride)
            level.reshape(-1, 1 << depth - length)[places >> depth - length] = entries[:, None]
        levels.append(level)
        end += level.nbytes
        deeper = [each >> length - depth for length, each in prefixes.items() if length > depth]
        if not deeper:
            break
        children = np.sort(np.concatenate(deeper))
        children = children[np.diff(children, prepend=-1) != 0]  # several times quicker than np.unique
        places = np.searchsorted(nodes, children >> stride) << stride | children % (1 << stride)
        nodes, inherited, above = children, level[places], depth
        level[places] = end + (4 << _STRIDES[-1]) * np.arange(len(children))
    return np.concatenate(levels).astype(">u4").tobytes()
