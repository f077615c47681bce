"""From an algorithm and its options to a job: flows, table placement, code and buffer layout."""

from npemu.plan.workload import Workload

__all__ = ["Workload"]
