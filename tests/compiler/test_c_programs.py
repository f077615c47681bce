"""Running C: where its data goes, what its threads share, and how it is refused."""

import json
import subprocess
import sys

import pytest

import npemu
from npemu.asm import AssemblyFailedError
from npemu.cli.app import execute
from npemu.compiler import PASSES
from npemu.errors import FaultError, UsageError


def tiers(result):
    return {row.table: row.tier for row in result.placement}


def test_data_goes_to_the_fastest_tier_that_holds_it(run_c):
    result = run_c("""
        volatile int small[8], medium[1000], large[10000];
        typedef __declspec(dram) volatile int far;
        far told;
        int main(void) { return small[1] + medium[2] + large[3] + told - 1; }""")
    assert tiers(result) == {"told": "dram", "small": "local", "medium": "scratch", "large": "sram"}
    assert [(each.me, each.thread, each.value) for each in result.returns] == [(0, 0, -1)]


def test_threads_share_globals_and_have_their_own_stacks(run_c):
    result = run_c(
        """#include <npemu.h>
        unsigned char seen[20];
        _Thread_local int own = 1000;
        int main(void) {
            volatile int on_stack[2] = {me_number(), thread_number()};
            own += 2 * on_stack[0];
            thread_swap();
            seen[2 * on_stack[0] + on_stack[1]] = 1;
            return own + on_stack[1];
        }""",
        mes=10,
        threads=2,
        dump=["seen"],
    )
    assert [each.value for each in result.returns] == list(range(1000, 1020))
    assert (result.dumps[0].tier, result.dumps[0].hex) == ("scratch", "01" * 20)


def test_threads_may_write_neighbouring_bytes(run_c):
    result = run_c(
        """#include <npemu.h>
        unsigned char mine[4];
        __sram int slow[4] = {1, 2, 3, 4};
        int main(void) { const unsigned n = thread_number(); mine[n] = slow[n]; }""",
        threads=4,
        dump=["mine"],
    )
    assert (result.dumps[0].tier, result.dumps[0].hex) == ("local0", "01020304")


def test_two_programs_talk_through_neighbours_signals_and_shared_data(c_file):
    shared = "#include <npemu.h>\n__sram volatile int box;\n"
    sender = c_file(shared + "int main(void) { box = 30; neighbor_put(4); signal_send(1, 0, 5); }", "a.c")
    receiver = c_file(
        shared + "int main(void) { signal_wait(5); return neighbor_empty() ? -1 : box + neighbor_get(); }",
        "b.c",
    )
    result = npemu.run(programs={0: sender, 1: receiver}, strict=True)
    assert [each.value for each in result.returns] == [0, 34]
    assert not result.warnings


def test_loads_by_name_and_by_address(run_c, tmp_path):
    (data := tmp_path / "data.bin").write_bytes(bytes([0, 0, 1, 2]))
    result = run_c(
        """#include <npemu.h>
        static int input; __sram int other = 7;
        int main(void) { return input + *(int *)sram_at(0) + other; }""",
        load=[f"input={data}", f"sram:0={data}"],
    )
    assert result.returns[0].value == 2 * 0x102 + 7
    with pytest.raises(UsageError, match="it is const"):
        run_c("const int fixed[2]; int main(void) { return fixed[0]; }", load=[f"fixed={data}"])
    with pytest.raises(UsageError, match="or a name such as other"):
        run_c("int other; int main(void) { return other; }", dump=["otter"])


def test_a_stack_overflow_is_a_fault_at_its_function(run_c):
    deep = "int down(int n) {\n volatile int a[4] = {n};\n return n ? down(n - 1) + a[0] : 0; }\n"
    main = "int main(void) { return down(100); }"
    assert run_c(deep + main).returns[0].value == 5050
    with pytest.raises(FaultError) as fault:
        run_c(deep + main, defines={"NPEMU_STACK_BYTES": 1024})
    assert (fault.value.incidents[0].kind, fault.value.incidents[0].line) == ("stack-overflow", 1)


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("assert(x);", "an assertion failed"),
        ("x = 5 / x;", "division by zero"),
        ("x = 5ll % x;", "division by zero"),
        ("call();", "a call through a null pointer"),
    ],
)
def test_faults_are_at_their_line(run_c, statement, message):
    head = "#include <assert.h>\nvolatile int x; void (*volatile call)(void);\nint main(void) {\n"
    with pytest.raises(FaultError, match=f"prog.c:4: {message}"):
        run_c(f"{head}{statement}\n}}")


def test_a_program_beside_an_algorithm(c_file):
    source = c_file("__sram volatile int kept = 7; int main(void) { return kept; }")
    result = npemu.run(programs={0: "md5", 1: source}, bytes=64, strict=True)
    assert result.verified and [(each.me, each.value) for each in result.returns] == [(1, 7)]


@pytest.mark.parametrize(
    ("statement", "code", "message"),
    [
        ("float f = 1.5; return f * 2;", "floating-point", "no floating point"),
        ("return *(int *)malloc(4);", "unsupported", "malloc is not available"),
        ('printf("hello");', "unsupported", "printf is not available"),
        ("extern int missing(void); return missing();", "undefined", "missing is not defined"),
        ("int a[n]; a[0] = 1;", "unsupported", "length must be a constant"),
        ("return *(int *)0x100;", "unsupported", "in no one memory"),
        ("return nothing;", "c", "undeclared identifier"),
        ("uint32_t w[1]; sram_read(w, &n, 1);", "wrong-tier", "points into local"),
        ("static __declspec(srma) volatile int a; return a;", "qualifier", "no memory called srma"),
        ("uint32_t w[2]; sram_read(w, sram_at(0), 4);", "c", "shorter than the burst"),
        ("return mulmod(n, 3);", "extension", "extensions.mulmod"),
        ("static __local volatile int big[700]; return big[1];", "memory-full", "does not fit"),
    ],
)
def test_errors_are_at_their_line(run_c, statement, code, message):
    head = "#include <stdio.h>\n#include <stdlib.h>\n#include <npemu.h>\nvolatile int n;\nint main(void) {\n"
    with pytest.raises(AssemblyFailedError) as failure:
        run_c(f"{head}{statement}\n}}")
    error = failure.value.diagnostics[0]
    assert (error.code, error.source.line, error.source.text) == (code, 6, statement)
    assert message in error.message


def test_code_that_outgrows_the_control_store_names_its_largest_functions(run_c):
    text = (
        "volatile int n;\n__attribute__((noinline)) void wide(void) {"
        + "n ^= 5;" * 200
        + "}\nint main(void) { wide(); }"
    )
    with pytest.raises(
        AssemblyFailedError, match=r"prog.c:2:1: .* holds 256; the largest functions are wide \("
    ):
        run_c(text, set={"me.control_store_words": 256})


def test_a_file_as_windows_saves_it(tmp_path):
    (path := tmp_path / "odd name.c").write_bytes(
        "// é\r\nint main(void) {\r\n\treturn 3; }".encode("utf-16")
    )
    assert npemu.run(path).returns[0].value == 3


def test_the_cache_sees_a_changed_header(run_c, c_file):
    for value in (1, 2):
        c_file(f"#define VALUE {value}", "value.h")
        assert run_c('#include "value.h"\nint main(void) { return VALUE; }').returns[0].value == value


SUM = """volatile unsigned char bytes[4] = {1, 2, 3, 4};
int main(void) {
    int total = 0;
    for (int at = 0; at < bytes[3]; at++) total += bytes[at];
    return total;
}
"""


def test_cc_writes_microcode_that_runs_as_the_c_does(c_file, tmp_path, capsys):
    source, output = c_file(SUM), tmp_path / "prog.uc"
    assert execute(["cc", str(source), "-o", str(output)]) == 0
    assert "bytes: 4 B in local" in capsys.readouterr().out
    assert "// prog.c:4  for (int at = 0;" in output.read_text()
    compiled, assembled = npemu.run(source), npemu.run(output, strict=True, dump=["bytes"])
    assert (assembled.cycles, assembled.dumps[0].hex, assembled.warnings) == (compiled.cycles, "01020304", [])
    assert execute(["cc", str(source), "-o", str(source)]) == 2
    assert source.read_text() == SUM


@pytest.mark.parametrize("name", PASSES)
def test_the_program_can_be_printed_after_each_pass(name, c_file, capsys):
    assert execute(["cc", str(c_file(SUM)), "--after", name, "--json"]) == 0
    assert "total" in json.loads(capsys.readouterr().out)["microcode"]


def test_microcode_needs_no_compiler():
    script = "import sys, npemu; npemu.run('aes', mes=1, bytes=16); sys.exit('npemu.compiler' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True, cwd=npemu.__path__[0] + "/..")
