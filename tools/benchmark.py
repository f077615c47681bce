"""The emulator's speed and memory, each as a ratio to something measured in the same run."""

import argparse
import hashlib
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console
from rich.table import Table

ROOT = Path(__file__).resolve().parent.parent
MB = 10**6

WAITING_PROGRAM = """
.reg address left $$data[2]
.sig done
    immed[address, 0]
    immed[left, 30, <<16]
again#:
    dram[read, $$data[0], address, 0, 1], sig_done[done]
    ctx_arb[done]
    alu[left, left, -, 1]
    bne[again#]
    ctx_arb[kill]
"""


@dataclass(frozen=True)
class Run:
    """One `npemu run`. `seconds` is simulation alone, and `wall` the whole process."""

    seconds: float
    wall: float
    instructions: int
    input_bytes: int
    read_latency: float
    peak_bytes: int

    @property
    def instruction_rate(self) -> float:
        return self.instructions / self.seconds

    @property
    def byte_rate(self) -> float:
        return self.input_bytes / self.seconds


@dataclass(frozen=True)
class Row:
    workload: str
    run: Run
    measured: str
    target: str
    met: bool


def resident_peak(pid: int) -> int:
    """The high-water marks of a process and of its children, added up. Zero once they have gone."""
    try:
        status = Path(f"/proc/{pid}/status").read_text()
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except OSError:
        return 0
    own = sum(int(line.split()[1]) for line in status.splitlines() if line.startswith("VmHWM:"))
    return 1024 * own + sum(resident_peak(int(child)) for child in children)


def run_once(*arguments: str) -> Run:
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        process = subprocess.Popen([ROOT / "npemu", "run", *arguments, "--json"], stdout=output)
        peak = 0
        while process.poll() is None:
            peak = max(peak, resident_peak(process.pid))
            time.sleep(0.01)
        wall = time.perf_counter() - started
        output.seek(0)
        result = json.load(output)
    if process.returncode != 0:
        raise SystemExit(f"npemu run {' '.join(arguments)} failed: {result.get('error', 'wrong output')}")
    latency = result["memories"]["dram"]["read_latency"]["mean"]
    return Run(result["host"]["seconds"], wall, result["instructions"], result["bytes"], latency, peak)


@dataclass(frozen=True)
class Benchmark:
    """Noise only ever adds time, so each figure is the best of a few."""

    repeats: int
    folder: Path

    def run(self, *arguments: str) -> Run:
        return min((run_once(*arguments) for _ in range(self.repeats)), key=lambda run: run.seconds)

    def time(self, action: Callable[[], object]) -> float:
        def once() -> float:
            started = time.perf_counter()
            action()
            return time.perf_counter() - started

        return min(once() for _ in range(3 * self.repeats))

    def native_md5(self) -> float:
        data = bytes(20 * MB)
        return len(data) / self.time(lambda: hashlib.md5(data, usedforsecurity=False))

    def throughput_rows(self, native: float) -> Iterator[Row]:
        md5 = self.run("md5", "--bytes", "256K")
        aes = self.run("aes", "--tables", "scratch", "--bytes", "4K")
        for workload, run, most in (("MD5", md5, 25), ("AES in scratch", aes, 2000)):
            slowdown = native / run.byte_rate
            yield Row(workload, run, f"1/{slowdown:,.0f} of native MD5", f"1/{most:,}", slowdown <= most)
        helper = self.run("sha1", "--parallel", "helper", "--bytes", "64K")
        pair = self.run("aes", "--parallel", "fork-join", "--bytes", "8K")
        for workload, run in (("SHA-1, helper ME", helper), ("AES, fork-join", pair)):
            share = run.instruction_rate / md5.instruction_rate
            yield Row(workload, run, f"{share:.4f} of MD5's rate", "0.10", share >= 0.1)

    def waiting_row(self) -> Row:
        program = self.folder / "waiting.uc"
        program.write_text(WAITING_PROGRAM)
        near = self.run(str(program), "--max-cycles", "10000000000")
        far = self.run(str(program), "--max-cycles", "10000000000", "--set", "dram.latency=840")
        ratio = far.seconds / near.seconds
        workload = f"{far.read_latency / near.read_latency:.1f} x RDRAM latency"
        return Row(workload, far, f"{ratio:.2f} x the time", "1.2", ratio < 1.2)

    def file_rows(self, size: int) -> Iterator[Row]:
        small, large = self.folder / "small.bin", self.folder / "large.bin"
        small.write_bytes(random.Random(0).randbytes(size // 10))
        large.write_bytes(small.read_bytes() * 10)
        first, second = (self.run("md5", "--in", str(path)) for path in (small, large))
        ratio = second.seconds / first.seconds
        yield Row("10 x the input", second, f"{ratio:.1f} x the time", "11", ratio <= 11)
        # A cipher also has its output to hold.
        cipher = run_once("seal", "--in", str(large), "--burst", "64", "--out", os.devnull)
        allowed = 100 * MB + 4 * size
        for name, run in (("MD5", second), ("SEAL", cipher)):
            measured = f"{run.peak_bytes / allowed:.2f} of {allowed / MB:g} MB"
            yield Row(f"{name}, {size / MB:g} MB file", run, measured, "1", run.peak_bytes <= allowed)

    def start_row(self) -> Row:
        def process(*command: str | Path) -> float:
            return self.time(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL))

        run = run_once("aes")
        whole = process(ROOT / "npemu", "run", "aes")
        ratio = whole / process(sys.executable, "-c", "pass")
        return Row(f"run aes, {whole:.2f} s", run, f"{ratio:.0f} x python -c pass", "60", ratio <= 60)


def table_of(rows: list[Row], native: float) -> Table:
    table = Table(
        box=None, pad_edge=False, title=f"Native MD5: {native / MB:,.0f} MB/s", title_justify="left"
    )
    table.add_column("Workload")
    table.add_column("M instr/s", justify="right")
    table.add_column("Peak MB", justify="right")
    for heading in ("Measured", "Target", ""):
        table.add_column(heading)
    for row in rows:
        figures = f"{row.run.instruction_rate / 1e6:,.0f}", f"{row.run.peak_bytes / MB:,.0f}"
        table.add_row(row.workload, *figures, row.measured, row.target, "met" if row.met else "MISSED")
    return table


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/benchmark", description=__doc__)
    parser.add_argument("--quick", action="store_true", help="run each once, with a 10 MB file")
    quick = parser.parse_args().quick
    with tempfile.TemporaryDirectory() as folder, Console(stderr=True).status("measuring"):
        benchmark = Benchmark(1 if quick else 3, Path(folder))
        native = benchmark.native_md5()
        rows = [
            *benchmark.throughput_rows(native),
            benchmark.waiting_row(),
            *benchmark.file_rows((10 if quick else 100) * MB),
            benchmark.start_row(),
        ]
    Console().print(table_of(rows, native))


if __name__ == "__main__":
    main()
