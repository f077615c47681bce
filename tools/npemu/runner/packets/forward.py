"""The target `forward`: from its options to a plan and a model."""

from functools import partial
from random import Random

from npemu.guard import reading_input
from npemu.machine import Machine
from npemu.options import Settings
from npemu.plan.packets.forward import forwarded, plan_forward
from npemu.plan.packets.pipeline import THREADS
from npemu.plan.packets.routes import Routes, generated_routes
from npemu.plan.packets.routes_file import read_routes
from npemu.runner.packets.application import Application
from npemu.words import counted

OPTIONS = ("routes",)

_SOURCES = 0xC612_0000  # 198.18.0.0/15 is set aside for benchmarks


def application(settings: Settings, machine: Machine) -> Application:
    path, threads = settings.get("routes"), settings.get("threads", THREADS)
    with reading_input():
        routes = generated_routes() if path is None else read_routes(path)
    plan = plan_forward(machine, routes, settings.get("mes"), threads)
    return Application(
        title=f"IPv4 forwarding, {counted(len(routes), 'route')}",
        plan=plan,
        workload={"mes": len(plan.roles), "threads": threads, "routes": path},
        new_model=lambda: partial(forwarded, routes),
        reference="a model in Python",
        cycles_per_byte=200,
        packets=20_000,
        addresses=partial(_addresses, routes),
    )


def _addresses(routes: Routes, random: Random) -> tuple[int, int]:
    return _SOURCES | random.getrandbits(17), routes.destination(random)
