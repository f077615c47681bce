"""Walks over a graph of blocks or of functions."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import TypeVar

Node = TypeVar("Node")


def postorder(roots: Iterable[Node], successors: Callable[[Node], Iterable[Node]]) -> list[Node]:
    """All that the roots reach. A node comes after its successors, unless they lead back to it."""
    order: list[Node] = []
    seen = set()
    path: list[Node] = []
    pending = [iter(roots)]
    while pending:
        node = next((node for node in pending[-1] if node not in seen), None)
        if node is not None:
            seen.add(node)
            path.append(node)
            pending.append(iter(successors(node)))
        else:
            pending.pop()
            order += [path.pop()] if path else []
    return order


def loop_depths(entry: Node, successors: Callable[[Node], Iterable[Node]]) -> Counter[Node]:
    """How many loops each node is in."""
    rank = {node: at for at, node in enumerate(reversed(postorder([entry], successors)))}
    predecessors = defaultdict(list)
    for node in rank:
        for successor in successors(node):
            predecessors[successor].append(node)

    def body(head: Node) -> list[Node]:
        latches = [node for node in predecessors[head] if rank[node] >= rank[head]]
        return postorder(
            latches, lambda n: [p for p in predecessors[n] if n != head and rank[p] >= rank[head]]
        )

    return Counter(node for head in rank for node in body(head))
