"""`esp`, an IPsec gateway in tunnel mode. docs/esp.md describes it.

gateway = one_association(asked_suite("aes-gcm"))        or read_associations(path)
made = plan_gateway(gateway, workload, machine)          made.packets lacks only its traffic
Outbound(gateway)(frame)                                 what must come of a frame; or Inbound
"""

from npemu.plan.packets.esp.associations import Association, Gateway, asked_suite, one_association
from npemu.plan.packets.esp.model import Inbound, Outbound
from npemu.plan.packets.esp.planning import GatewayPlan, plan_gateway
from npemu.plan.packets.esp.sa_file import read_associations

__all__ = [
    "Association",
    "Gateway",
    "GatewayPlan",
    "Inbound",
    "Outbound",
    "asked_suite",
    "one_association",
    "plan_gateway",
    "read_associations",
]
