"""The report's rows on packets: what was offered, what became of it, and how busy each stage was."""

from npemu.analysis.packets import FEWEST_TO_JUDGE, Packets
from npemu.analysis.stages import STOPPED
from npemu.render.terminal.page import Page
from npemu.result import Result
from npemu.words import counted, duration, figure, numbered, percent

BAR = 20


def traffic(result: Result) -> str:
    """Such as "2,000 packets of imix"."""
    assert result.packets is not None
    count, size = result.packets.offered, result.workload.get("bytes")
    if result.workload.get("rx"):
        return f"{counted(count, 'frame')} of {result.workload['rx']}"
    if not count:
        return "no packets"
    return f"{counted(count, 'packet')} of {f'{size:,} B' if isinstance(size, int) else size}"


def packet_rows(result: Result) -> list[tuple[str, str]]:
    """Each a label and a sentence."""
    packets = result.packets
    assert packets is not None
    rows = {
        "Packets": _fates(packets),
        "Offered": _offered(packets) if packets.offered else "",
        "Sent": _rate(packets.mpps, packets.wire_mbps) if packets.mpps else "",
        "Throughput": _throughput(result) if packets.mpps else "",
        "Latency": _latency(packets) if packets.sent else "",
    }
    return [(label, text) for label, text in rows.items() if text]


def show_packets(page: Page, result: Result) -> None:
    for label, text in packet_rows(result):
        lead, comma, rest = text.partition(", ")
        page.paragraph(label, comma + rest, (lead, "bold" if label == "Sent" else ""))


def show_stages(page: Page, packets: Packets) -> None:
    width = max(len(row.stage) for row in packets.stages)
    for index, row in enumerate(packets.stages):
        binds = row.stage == packets.limit.stage
        page.row(
            "" if index else "Stages",
            (row.stage.ljust(width + 2), "bold magenta" if binds else ""),
            *page.bar(BAR, [(row.utilization, "█", "green")]),
            f"  {percent(row.utilization):>4} working  {numbered('ME', row.mes)}",
        )


def _fates(packets: Packets) -> str:
    text = f"{packets.offered:,} offered, {packets.sent:,} sent, "
    if reasons := ", ".join(f"{count:,} {why}" for why, count in packets.dropped.items()):
        text += f"{packets.offered - packets.sent:,} dropped ({reasons})"
    else:
        text += "none dropped"
    text += f"; {packets.reordered:,} out of order" * bool(packets.reordered)
    return text + f"; {packets.extra:,} more sent, which answer none offered" * bool(packets.extra)


def _rate(mpps: float, mbps: float) -> str:
    each_second = f"{mpps:.2f} million" if mpps >= 1 else figure(1e6 * mpps)
    return f"{each_second} packets/s, {figure(mbps)} Mbit/s on the wire"


def _offered(packets: Packets) -> str:
    text = _rate(packets.offered_mpps, packets.offered_mbps)
    if packets.trials:
        return f"{text}: the most with no loss and no growing queue ({counted(len(packets.trials), 'trial')})"
    if packets.kept_up or packets.limit.resource == STOPPED or packets.offered < FEWEST_TO_JUDGE:
        return text
    return f"{text}: more than the chip can carry. Try --rate max."


def _throughput(result: Result) -> str:
    differs = figure(result.steady_mbps) != figure(result.throughput_mbps)
    return (
        f"{figure(result.throughput_mbps)} Mbit/s of plain IP"
        + f" ({figure(result.steady_mbps)} steady)" * differs
    )


def _latency(packets: Packets) -> str:
    times = packets.latency_ns
    return f"median {duration(times.p50)}, 99% within {duration(times.p99)}, longest {duration(times.max)}"
