"""The `esp` application: from options to a gateway, its plan, its model and its traffic."""

from functools import partial

from npemu.guard import reading_input
from npemu.machine import Machine
from npemu.options import Settings
from npemu.plan import Workload
from npemu.plan.packets.esp import (
    Gateway,
    GatewayPlan,
    Inbound,
    Outbound,
    asked_suite,
    one_association,
    plan_gateway,
    read_associations,
)
from npemu.plan.refusals import Conflict, flag
from npemu.runner.packets.application import Application
from npemu.words import counted

_OF_ONE_ASSOCIATION = ("spi", "key", "mac_key")
_OF_WORKERS = ("decrypt", "kernel", "opt", "tables", "burst", "prefetch")
OPTIONS = ("suite", "sa", *_OF_ONE_ASSOCIATION, *_OF_WORKERS)

_CYCLES_PER_BYTE = 100_000  # a thread takes its turn with a hundred others, at tables that may be in RDRAM
_PACKETS = 3_000


def application(settings: Settings, machine: Machine) -> Application:
    gateway = _gateway(settings)
    asked = Workload(
        **{name: settings[name] for name in ("mes", "threads", *_OF_WORKERS) if name in settings}
    )
    made = plan_gateway(gateway, asked, machine)
    return Application(
        title=_title(gateway, made),
        plan=made.packets,
        workload=_record(settings, gateway, made),
        new_model=partial(Inbound if asked.decrypt else Outbound, gateway),
        reference="a model of the gateway on Crypto++",
        cycles_per_byte=_CYCLES_PER_BYTE,
        packets=_PACKETS,
        addresses=gateway.addresses,
        new_wrapper=partial(_Peer, gateway) if asked.decrypt else None,
        bulk=made,
        notes=_notes(settings, gateway),
    )


class _Peer:
    """The gateway at the tunnel's other end. What it would not send stays plain, and is dropped here."""

    def __init__(self, gateway: Gateway) -> None:
        self._model = Outbound(gateway)

    def __call__(self, frame: bytes) -> bytes:
        verdict = self._model(frame)
        return frame if isinstance(verdict, str) else verdict[1]


def _gateway(settings: Settings) -> Gateway:
    if "sa" not in settings:
        key, mac_key = (
            bytes.fromhex(settings[name]) if name in settings else None for name in ("key", "mac_key")
        )
        suite = asked_suite(settings.get("suite"))
        return one_association(suite, settings.get("spi"), key, mac_key, settings.get("seed", 0))
    for name in _OF_ONE_ASSOCIATION:
        if name in settings:
            raise Conflict(
                name, f"{flag(name)} is for a gateway with one association; with --sa, the file has it"
            )
    with reading_input():
        return read_associations(settings["sa"], settings.get("suite"))


def _title(gateway: Gateway, made: GatewayPlan) -> str:
    kernel = made.workload.kernel
    code = {"classic": "", "tuned": ", tuned" if made.tuned else ", classic code"}.get(kernel, f", {kernel}")
    return f"ESP {'inbound' if made.workload.decrypt else 'outbound'}, {gateway.title}{code}"


def _record(settings: Settings, gateway: Gateway, made: GatewayPlan) -> Settings:
    """The keys of a file stay in the file."""
    given = {name: settings.get(name) for name in ("sa", *_OF_ONE_ASSOCIATION)}
    if "sa" not in settings:
        given["spi"] = gateway.associations[0].spi
    chosen = {name: getattr(made.workload, name) for name in ("threads", *_OF_WORKERS)}
    return {"suite": settings.get("suite", gateway.suite.name), **given, **chosen}


def _notes(settings: Settings, gateway: Gateway) -> tuple[str, ...]:
    if "sa" in settings:
        return (f"The gateway has {counted(len(gateway.associations), 'association')}.",)
    missing = [flag(name) for name in ["key", *["mac_key"] * bool(gateway.suite.mac)] if name not in settings]
    if not missing or not {"rx", "tx"} & settings.keys():
        return ()
    them = "them" if len(missing) > 1 else "it"
    return (f"No {' or '.join(missing)} was given, so --seed {settings.get('seed', 0)} chose {them}.",)
