"""The profile and the debugger, in the terms of the C."""

import pytest

import npemu
from npemu.cli.app import execute

LIST = """struct node { struct node *next; short value; unsigned low : 3, high : 5; };
__sram struct node last = {0, -7, 5, 9}, first = {&last, 4};
unsigned char grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
int depth(int n) {
    int below = n ? depth(n - 1) : 0;
    return below + 1;
}
int main(void) {
    long long big = 1ll << 40;
    short small = -30;
    char word[3] = "ab";
    struct node *p = &first;
    for (int i = 0; i < 3; i++) {
        big /= grid[1][i];
        small += depth(2);
    }
    return small + word[1] + p->value + big;
}
"""


def answers_to(capsys, c_file, arguments, *commands):
    script = c_file("\n".join(commands), "script")
    assert execute(["debug", *map(str, arguments), "-O", "0", "--script", str(script)]) == 0
    return [answer.partition("\n")[2] for answer in capsys.readouterr().out.split("(npemu) ")[1:]]


@pytest.fixture
def debug(c_file, capsys):
    return lambda *commands: answers_to(capsys, c_file, [c_file(LIST)], *commands)


def test_variables_are_shown_by_their_types(debug):
    shown = {
        "print big": f"big = {1 << 38} ",
        "print small": "small = -27 (0xffe5)",
        "print word": "word = {97, 98, 0}",
        "print grid": "grid = {{1, 2, 3}, {4, 5, 6}}",
        "print *p->next": "{next = 0x00000000, value = -7, low = 5, high = 9}",
        "print grid[i][2] + first.value": "(10)",
        "print &grid[1]": "= 0x0000000b  [points to local:0xb]",
        "x/3ub grid[1]": "4 5 6",
        "x/1xw p": "0x20000008",
        "watch word[1]": "1 byte",
        "info locals": "i = 1 ",
    }
    answers = debug("break 14 if i == 1", "continue", *shown)
    for expected, answer in zip(shown.values(), answers[2:], strict=True):
        assert expected in answer


def test_steps_go_over_into_and_out_of_calls(debug):
    answers = debug("tbreak 14", "c", "step", "next", "tbreak 6", "c", "bt", "finish", "finish", "finish")
    places = [answers[at].split(" at ")[1].partition("\n")[0] for at in (2, 3, 7, 9)]
    assert places == ["prog.c:15 in main", "prog.c:13 in main", "prog.c:5 in depth", "prog.c:15 in main"]
    assert [line.split()[1] for line in answers[6].splitlines()[1:]] == [f"prog.c:{n}" for n in (6, 5, 5, 15)]


def test_a_break_on_a_function_sees_its_parameters(debug):
    assert "n = 1 " in debug("break depth if n == 1", "continue", "print n")[2]


def test_a_wait_is_charged_to_the_line_that_reads(c_file):
    source = c_file("""__sram int table[64] = {1};
        int main(void) {
            int sum = 0;
            for (int i = 0; i < 1000; i++) {
                const int entry = table[sum & 63];
                sum = 3 * sum + entry;
            }
            return sum;
        }""")
    profile = npemu.profile(source)
    assert (profile.lines[0].line, profile.lines[0].macro) == (5, "main")
    assert profile.lines[0].text == "const int entry = table[sum & 63];"


def test_parameters_are_seen_past_a_stack_check_and_by_value(capsys, c_file):
    source = c_file("""struct point { int x, y; } far = {1, 2};
        int factorial(int n)
        {
            return n < 2 ? 1 : n * factorial(n - 1);
        }
        int sum(struct point p)
        {
            return p.x + p.y;
        }
        int main(void) { int first = sum(far); return first + factorial(4); }""")
    commands = ("break sum", "break factorial if n == 2", "c", "print p", "print far.y", "c", "info args")
    answers = answers_to(capsys, c_file, [source], *commands)
    assert "p = {x = 1, y = 2}" in answers[3] and "[local:0x8]" in answers[4] and "n = 2 " in answers[6]


def test_an_algorithms_functions_and_round_keys_are_known(capsys, c_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert execute(["new", "mine", "--lang", "c"]) == 0
    arguments = ["mine.py", "--mes", 1, "--threads", 1, "--bytes", 8, "--key", "00000007" + "00" * 12]
    commands = ("break encrypt_block", "c", "print K[0]", "print block[1]", "break mix", "c", "print word")
    answers = answers_to(capsys, c_file, [*arguments, "--tables", "K=sram"], *commands)
    assert (
        "mine.c:9" in answers[0] and "K[0] = 7 " in answers[2]
    )  # XTEA's first round key is the key's first word
    assert answers[3].split()[2] == answers[6].split()[2]


def test_python_compiles_to_microcode_that_runs(c_file, tmp_path):
    source = c_file("#include <npemu.h>\nint main(void) { *(int *)sram_at(64) = N + 1; }")
    made = npemu.cc(source, defines={"N": 41}, out=tmp_path / "p.uc")
    assert (tmp_path / "p.uc").read_text() == made.microcode
    assert npemu.run(made.out, dump=["sram:64:4"]).dumps[0].hex == "0000002a"
    with pytest.raises(npemu.NpemuError, match="cc takes no flows"):
        npemu.cc(made.out, flows=2)
