"""From an algorithm and its options to a job: flows, table placement, code and buffer layout."""

from npemu.plan.check import Outcome
from npemu.plan.flows import Flow
from npemu.plan.layout import Fill
from npemu.plan.placement import Placed
from npemu.plan.planner import Plan, plan
from npemu.plan.scope import inapplicable
from npemu.plan.strands import Strand
from npemu.plan.workload import Workload

__all__ = ["Fill", "Flow", "Outcome", "Placed", "Plan", "Strand", "Workload", "inapplicable", "plan"]
