"""From an algorithm and its options to a job. Nothing here runs anything.

request = resolve(algorithm, workload, machine)     the work: checked options, flows, MEs and memory
made = build(request, choices)                      a Plan or a Refusal; it decides nothing
made = plan(algorithm, workload, machine)           both, with the choices of the classic or the tuned rule
"""

from npemu.plan.builder import Plan, build
from npemu.plan.check import Outcome
from npemu.plan.choices import Choices
from npemu.plan.memory import AddressSpace
from npemu.plan.planner import plan
from npemu.plan.refusals import Refusal
from npemu.plan.request import Request, resolve
from npemu.plan.scope import inapplicable
from npemu.plan.sharing import merged
from npemu.plan.workload import Workload

__all__ = [
    "AddressSpace",
    "Choices",
    "Outcome",
    "Plan",
    "Refusal",
    "Request",
    "Workload",
    "build",
    "inapplicable",
    "merged",
    "plan",
    "resolve",
]
