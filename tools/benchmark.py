"""The emulator's speed and memory, each as a ratio to something measured in the same run."""

import argparse
import hashlib
import importlib.util
import json
import math
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console
from rich.table import Table

from npemu.debugger.control import Control
from npemu.runner import prepare

ROOT = Path(__file__).resolve().parent.parent
MB = 10**6

# What `npemu run` is given, and the most that it may take, as a multiple of the host's MD5 on as many bytes.
SLOWDOWN_TARGETS = {
    "md5 --bytes 256K": 12,
    "aes --kernel tuned --bytes 64K": 60,
    "aes --bytes 16K": 1000,
    "aes --parallel fork-join --bytes 16K": 650,
    "aes --tables scratch --bytes 4K": 2000,
}

PACKET_RUNS = (
    "forward --bytes 46 --packets 50000",
    "esp --kernel tuned --bytes imix --packets 5000 --rate 2000",
)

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
    run: Run | None
    measured: str
    target: str = ""
    met: bool | None = None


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


def compile_md5_for_rv32(folder: Path) -> Path:
    program = folder / "md5-rv32im"
    sines = ",".join(hex(int(abs(math.sin(step + 1)) * 2**32)) for step in range(64))
    flags = [
        "-target",
        "riscv32-freestanding",
        "-mcpu=generic_rv32+m",
        "-O2",
        "-nostdlib",
        f"-DSINES={sines}",
    ]
    source = ROOT / "tools" / "benchmark_md5.c"
    subprocess.run([sys.executable, "-m", "ziglang", "cc", *flags, source, "-o", program], check=True)
    return program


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
        runs = {arguments: self.run(*arguments.split()) for arguments in SLOWDOWN_TARGETS}
        for arguments, most in SLOWDOWN_TARGETS.items():
            slowdown = native / runs[arguments].byte_rate
            measured = f"{slowdown:,.{int(slowdown < 100)}f} x native MD5"
            yield Row(arguments, runs[arguments], measured, f"{most:,}", slowdown <= most)
        helper = self.run("sha1", "--parallel", "helper", "--bytes", "64K")
        share = helper.instruction_rate / runs["md5 --bytes 256K"].instruction_rate
        yield Row("SHA-1, helper ME", helper, f"{share:.2f} of MD5's rate", "0.10", share >= 0.1)

    def packet_rows(self, native: float) -> Iterator[Row]:
        """The host also makes and checks each packet, which the second ratio includes."""
        for arguments in PACKET_RUNS:
            run = self.run(*arguments.split())
            alone, whole = (native * seconds / run.input_bytes for seconds in (run.seconds, run.wall))
            yield Row(arguments, run, f"{alone:,.0f} x native MD5; {whole:,.0f} x in all")

    def qemu_row(self, native: float) -> Row:
        """For scale: an emulator that generates host code, and keeps no time."""
        workload, qemu = "QEMU, MD5 for RV32IM", shutil.which("qemu-riscv32")
        if qemu is None or importlib.util.find_spec("ziglang") is None:
            return Row(workload, None, "needs qemu-riscv32 and ziglang")
        program = compile_md5_for_rv32(self.folder)

        def seconds_for(size: int) -> float:
            message, padded = random.Random(0).randbytes(size), self.folder / "padded.bin"
            padded.write_bytes(message + b"\x80" + bytes(-(size + 9) % 64) + (8 * size).to_bytes(8, "little"))
            digest = hashlib.md5(message, usedforsecurity=False).digest()

            def hash_it() -> None:
                with padded.open("rb") as file:
                    if subprocess.check_output([qemu, program], stdin=file) != digest:
                        raise SystemExit("MD5 under QEMU gave the wrong digest")

            return self.time(hash_it)

        size = 32 * MB
        return Row(workload, None, f"{(seconds_for(size) - seconds_for(0)) * native / size:.1f} x native MD5")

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

    def tune_row(self) -> Row:
        """The search starts with nothing assembled, and the run that it is held against does not."""
        started, cold = time.perf_counter(), os.environ | {"XDG_CACHE_HOME": str(self.folder)}
        subprocess.run([ROOT / "npemu", "tune", "aes"], check=True, capture_output=True, env=cold)
        whole = time.perf_counter() - started
        ratio = whole / self.run("aes").wall
        return Row(f"tune aes, {whole:.0f} s", None, f"{ratio:.0f} x run aes", "100", ratio <= 100)

    def step_back_row(self) -> Row:
        control = Control(prepare("aes", {"bytes": 32768}))
        with closing(control.timeline):
            started = time.perf_counter()
            control.go_to(1_000_000)
            forwards = time.perf_counter() - started
            back = self.time(lambda: control.step_back("line", 1))
        workload = f"Step back at cycle 1,000,000, {1000 * back:.0f} ms"
        return Row(workload, None, f"{back / forwards:.2f} of running that far", "0.5", back <= forwards / 2)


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
        run = row.run
        figures = (f"{run.instruction_rate / 1e6:,.0f}", f"{run.peak_bytes / MB:,.0f}") if run else ("", "")
        verdict = {True: "met", False: "MISSED", None: ""}[row.met]
        table.add_row(row.workload, *figures, row.measured, row.target, verdict)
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
            *benchmark.packet_rows(native),
            benchmark.qemu_row(native),
            benchmark.waiting_row(),
            *benchmark.file_rows((10 if quick else 100) * MB),
            benchmark.start_row(),
            benchmark.tune_row(),
            benchmark.step_back_row(),
        ]
    Console().print(table_of(rows, native))


if __name__ == "__main__":
    main()
