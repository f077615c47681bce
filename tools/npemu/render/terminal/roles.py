"""The report's rows on parallelism: the mode, each role's time, the links and a pipeline's stages."""

from npemu.render.terminal.page import Page
from npemu.render.terminal.parts import flow_times
from npemu.result import Result
from npemu.words import counted, figure, percent

BAR = 10
_AWAITED = {"reader": "the workers", "worker": "reader/writer", "writer": "the workers"}


def show_parallelism(page: Page, result: Result) -> None:
    """Nothing for one flow on one thread."""
    workload = result.workload
    if result.flows == 1 and workload["parallel"] == "flow" and not workload["chains"]:
        return
    parts = [workload["parallel"]]
    if workload["wait"]:
        parts[0] += f" ({workload['wait']})"
    if workload["chains"]:
        iblock = "one chunk each" if workload["iblock"] == "chunk" else f"{workload['iblock']:,} B Iblocks"
        parts.append(f"{counted(workload['chains'], 'chain')}, {iblock}")
    spread = f"; {times}" if (times := flow_times(result)) else ""
    page.paragraph("Parallel", f"{', '.join(parts)}: {figure(result.flow_mbps)} Mbit/s a flow{spread}")


def show_roles(page: Page, result: Result) -> None:
    for time in result.roles:
        states = (
            (time.utilization, "█", "green", "busy"),
            (time.waiting_on_memory, "▒", "red", "on memory"),
            (time.waiting_on_partner, "░", "blue", f"waiting on {_AWAITED.get(time.role, 'a partner')}"),
        )
        legend = [
            span for share, _, style, name in states for span in (f"  {percent(share):>4} ", (name, style))
        ]
        label = counted(len(time.mes), time.role) if time.role != "main" else f"{len(time.mes)} main"
        page.row(label, *page.bar(BAR, [state[:3] for state in states]), *legend)
    page.paragraph("Links", link_traffic(result))
    if result.stages:
        page.paragraph(
            "Stages", ", ".join(f"{stage.stage} {percent(stage.share)}" for stage in result.stages)
        )


def link_traffic(result: Result) -> str:
    if result.stages:
        return "ring words to " + ", ".join(f"{link.target} {link.words:,}" for link in result.links)
    return ", ".join(f"{link.kind} {counted(link.words, 'word')}" for link in result.links)
