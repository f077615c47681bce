"""Random C programs from csmith, run on the chip at every level and compared with the host's compiler.

    tools/fuzz-c [--programs 1000] [--first-seed 1] [--keep FOLDER]

The host is little-endian and has a 64-bit `long`, so the programs have no unions and no `long` constants.
Nor have they packed structs, since csmith makes misaligned pointers into those. Every other program has its
globals scattered over the tiers, and every third has so little local memory that its stack is elsewhere.
A program that takes the host more than 10 ms is counted as endless, and is not run.
"""

import argparse
import random
import re
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from itertools import count
from pathlib import Path

import npemu
from npemu.asm import AssemblyFailedError

LEVELS = (0, 1, 2)
CSMITH = [
    *(
        "--no-unions",
        "--no-packed-struct",
        "--no-argc",
        "--concise",
        "--max-funcs",
        "4",
        "--max-block-depth",
        "3",
    ),
    *("--max-block-size", "3", "--max-expr-complexity", "4", "--max-array-dim", "2"),
    *("--max-array-len-per-dim", "5", "--max-struct-fields", "5"),
]
HEADER = """
#include <stdint.h>
#include <limits.h>
#include <float.h>
float fabsf(float);
double fabs(double);
#define STATIC static
#define UNDEFINED(x) (x)
#define LOG_INDEX
#define LOG_EXEC
#define FUNC_NAME(x) (safe_##x)
#define assert(x)
#include "/usr/include/csmith/safe_math.h"

static uint32_t crc32_context;
__attribute__((noinline)) static void mix(uint64_t value) {
    crc32_context = (crc32_context * 31 + (uint32_t)value) * 33 ^ value >> 32 ^ crc32_context >> 27;
}
#define transparent_crc(value, name, verbose) mix(value)
#define crc32_gentab()
#ifdef __NPEMU__
#define platform_main_begin()
#define platform_main_end(sum, verbose) return sum
#else
#include <sys/time.h>
int printf(const char *, ...);
#define platform_main_begin() setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value = {0, 10000}}, 0)
#define platform_main_end(sum, verbose) (printf)("%d", (int)(sum))
#define __declspec(tier)
#endif
#define printf(...)
"""
ASSEMBLERS = ("pointer-delay", "sequence", "read-before-write", "never-signalled", "signal-pair")
MOST_CYCLES = 300_000_000


def generate(seed: int, folder: Path) -> Path:
    text = subprocess.run(
        ["csmith", "--seed", str(seed), *CSMITH], cwd=folder, check=True, capture_output=True, text=True
    ).stdout
    text = re.sub(r"\b((?:0x[0-9A-F]+|[0-9]+)U?)L\b", r"\1", text).replace('#include "csmith.h"', HEADER)
    if seed % 2:
        chance = random.Random(seed)
        tiers = ["", "", *(f"__declspec({tier}) " for tier in ("scratch", "sram", "dram"))]
        text = re.sub(
            r"^(?=static [^(=]* g_[0-9]+)", lambda _: chance.choice(tiers), text, flags=re.MULTILINE
        )
    (path := folder / f"seed{seed}.c").write_text(text)
    return path


def on_host(path: Path) -> int | None:
    """None if it does not end soon."""
    binary = path.with_suffix("")
    subprocess.run(["gcc", "-w", "-fsigned-char", path, "-o", binary], check=True)
    done = subprocess.run([binary], capture_output=True)
    binary.unlink()
    return None if done.returncode == -signal.SIGVTALRM else int(done.stdout)


def check(path: Path, seed: int) -> str:
    """`agrees`, `endless`, `too large`, or what went wrong."""
    if (expected := on_host(path)) is None:
        return "endless"
    fields = {} if seed % 3 else {"me.local_memory_words": 16}
    for level in LEVELS:
        try:
            result = npemu.run(path, optimize=level, strict=True, max_cycles=MOST_CYCLES, set=fields)
        except Exception as error:  # a crash of the compiler is a finding too
            if isinstance(error, AssemblyFailedError) and error.diagnostics[0].code == "control-store-full":
                return "too large"
            return f"-O {level}: {type(error).__name__}: {str(error)[:300]}"
        if result.returns[0].value != expected:
            return f"-O {level}: {result.returns[0].value}, and the host gives {expected}"
        # All but clang's remarks on the C, which have codes of their own.
        if ours := [each for each in result.warnings if each.me is not None or each.kind in ASSEMBLERS]:
            return f"-O {level}: {ours[0].message}"
    return "agrees"


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--programs", type=int, default=1000, help="how many that fit the chip to run")
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, default=Path(), help="where to leave the programs that fail")
    options = parser.parse_args()
    tally: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for seed in count(options.first_seed):
            path = generate(seed, Path(folder))
            if (outcome := check(path, seed)) not in ("agrees", "endless", "too large"):
                (options.keep / path.name).write_text(path.read_text())
                print(f"{options.keep / path.name}: {outcome}")
                outcome = "FAILED"
            path.unlink()
            tally[outcome] += 1
            done = tally["agrees"] + tally["FAILED"] == options.programs
            if done or tally.total() % 25 == 0:
                print(
                    f"to seed {seed}:",
                    ", ".join(f"{n} {name}" for name, n in sorted(tally.items())),
                    flush=True,
                )
            if done:
                break
    return bool(tally["FAILED"])


if __name__ == "__main__":
    sys.exit(main())
