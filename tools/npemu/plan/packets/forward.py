"""`forward`, an IPv4 router: its plan, and a model of what it must send."""

from dataclasses import replace

from npemu.emulator.job import Load
from npemu.machine import Machine
from npemu.plan.packets import ipv4
from npemu.plan.packets.pipeline import LONGEST_FRAME, THREADS, TOO_LONG, PacketPlan, Pipeline, Stage
from npemu.plan.packets.routes import Routes
from npemu.plan.packets.trie import trie_of
from npemu.plan.refusals import BadValue, NoRoom

NO_ROUTE = "no-route"


def plan_forward(machine: Machine, routes: Routes, mes: int | None, threads: int) -> PacketPlan:
    if not 1 <= threads <= THREADS:
        raise BadValue("threads", threads, f"1 to {THREADS}")
    pipeline = Pipeline(machine, [Stage("forward")], [*ipv4.REASONS, NO_ROUTE], mes)
    trie = trie_of(routes)
    try:
        address = pipeline.space.take("routes", "sram", len(trie), align=4)
    except NoRoom as refusal:
        advice = "It must fit in one channel: give fewer --routes, or raise sram.channel_mb."
        raise replace(refusal, contents=["the routing table"], advice=advice) from None
    image = pipeline.assemble("forward", "packets/forward.uc", {"ROUTES": address})
    return pipeline.plan({"forward": (image, threads)}, [Load("sram", address, trie)])


def forwarded(routes: Routes, frame: bytes) -> tuple[int, bytes] | str:
    """The port and the frame that must leave by it, or the reason for sending nothing. Neither has an FCS."""
    if len(frame) > LONGEST_FRAME:
        return TOO_LONG
    if isinstance(parts := ipv4.check(frame), str):
        return parts
    if isinstance(packet := ipv4.lower_ttl(parts.packet), str):
        return packet
    port = routes.port_for(int.from_bytes(packet[16:20]))
    return NO_ROUTE if port is None else (port, parts.link + packet)
