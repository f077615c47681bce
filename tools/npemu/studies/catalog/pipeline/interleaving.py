"""D1: CBC against ICBC by input size, and where the gain comes from."""

from npemu.rows import Row
from npemu.studies import Bench, Cause, Chart, Claim, Findings, Section, Table
from npemu.studies.catalog.pipeline.forms import (
    BLOCK,
    ONE_WORKER,
    PIPELINE,
    READ_AHEAD,
    SERIAL,
    WORKER_THREADS,
    gain,
    largest,
    sizes,
)
from npemu.studies.criteria import LITTLE, little
from npemu.words import figure, percent, size

_CBC = {"CBC, serial": SERIAL, "CBC, read ahead": READ_AHEAD, "CBC, pipeline": ONE_WORKER}
_ICBC = {"ICBC, pipeline": PIPELINE, "ICBC, block mode": BLOCK}
_FORMS = _CBC | _ICBC


def evaluate(bench: Bench) -> Findings:
    points = (form.but(bytes=n) for form in _FORMS.values() for n in sizes(bench))
    bench.run("CBC against ICBC", points)
    top = sizes(bench)[-1]
    summary = (
        f"On {size(top)}, the ICBC pipeline is {figure(gain(bench, PIPELINE, top))} times as fast as serial "
        f"CBC, and overlapping the I/O alone is {_overlap_gain(bench):.2f} times as fast."
    )
    return Findings([_icbc_wins(bench), _gain_is_from_io(bench)], [_section(bench)], [summary])


def _best_gain(bench: Bench) -> float:
    return max(gain(bench, form, sizes(bench)[-1]) for form in _ICBC.values())


def _overlap_gain(bench: Bench) -> float:
    """With one chain, all that a form can do is to overlap the I/O with the rounds."""
    return max(gain(bench, form, sizes(bench)[-1]) for form in (READ_AHEAD, ONE_WORKER))


def _io_part(overlap_gain: float, best_gain: float) -> float:
    """Of the time that the best form saves, the part that overlap alone saves."""
    return (1 - 1 / overlap_gain) / (1 - 1 / best_gain)


def _icbc_wins(bench: Bench) -> Claim:
    best = _best_gain(bench)
    return Claim(
        "D1",
        "ICBC against CBC",
        "The best gain on the largest file is 2.70",
        f"ICBC is at least {percent(LITTLE)} faster than serial CBC on the largest input",
        f"{figure(best)} times on {size(sizes(bench)[-1])}",
        not little(best - 1),
    )


def _gain_is_from_io(bench: Bench) -> Claim:
    part = _io_part(_overlap_gain(bench), _best_gain(bench))
    return Claim(
        "D1",
        "Source of the gain",
        "Most of the gain comes from I/O",
        "Overlapping the I/O alone saves over half of the time that the best form saves",
        f"{percent(part)} of it",
        part > 0.5,
        lambda: _little_io_to_hide(bench),
    )


def _little_io_to_hide(bench: Bench) -> Cause:
    serial = bench[largest(bench, SERIAL)].result
    waiting = serial.mes[0].idle_by["dram"] / serial.cycles
    return Cause(
        "Overlap can save only the wait for I/O. The paper's is for files, and takes 48% of its serial run.",
        f"Our serial run waits for RDRAM for {percent(waiting)} of its time.",
        little(waiting),
    )


def _section(bench: Bench) -> Section:
    inputs = sizes(bench)
    rates = {
        name: [bench[form.but(bytes=n)].result.throughput_mbps for n in inputs]
        for name, form in _FORMS.items()
    }
    gains = {name: [gain(bench, form, n) for n in inputs] for name, form in _FORMS.items()}
    rows: list[Row] = [
        {
            "Form": name,
            "MEs": len(bench[largest(bench, form)].result.mes),
            **dict(zip(map(size, inputs), gains[name], strict=True)),
            "Limit": bench[largest(bench, form)].result.bottleneck.kind,
        }
        for name, form in _FORMS.items()
    ]
    kilobytes = [n >> 10 for n in inputs]
    return Section(
        "CBC against ICBC",
        [
            "Serial CBC is one thread that waits for each block before it encrypts it. With read ahead, it "
            "asks for the next block first. The CBC pipeline adds a reader and a writer, but its one chain "
            f"can use only one worker thread. The ICBC pipeline has {WORKER_THREADS} chains, one for each "
            "thread of 14 worker MEs. Block mode has 128, whose threads read and write for themselves.",
            "The pipeline passes all its data through scratch, which AES also needs for three of its tables.",
        ],
        [
            Chart(
                "rate",
                "line",
                "Rate of one AES flow",
                kilobytes,
                {"": rates},
                "Input, KB",
                "Mbit/s",
                main=True,
                findings=["D1"],
            )
        ],
        [Table("gain", "Times as fast as serial CBC, and the limit on the largest input", rows, main=True)],
    )
