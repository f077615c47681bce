import pytest

from npemu.errors import UsageError
from npemu.machine import Machine, format_machine, load_machine, parse_settings, presets

CLEAN = 'base = "ixp2800"\nname = "café"\n\n[sram]\nclock_mhz = 233  # QDR II\n[dram]\nchannels = 2\n'


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(text, name="m.toml"):
    with open(name, "wb") as file:
        file.write(text if isinstance(text, bytes) else text.encode())
    return name


def refusal(*arguments):
    with pytest.raises(UsageError) as caught:
        load_machine(*arguments)
    return str(caught.value)


def test_the_default_preset_is_the_schema():
    assert load_machine() == load_machine("IXP2800") == Machine()


@pytest.mark.parametrize("preset", presets())
def test_a_printed_machine_loads_back_the_same(preset):
    assert load_machine(preset).name == preset
    machine = load_machine(preset, {"name": 'a "b" \\ é 😀', "dram.banks": 7})
    assert load_machine(save(format_machine(machine))) == machine


def test_printed_fields_give_range_unit_and_source():
    lines = [" ".join(line.split()) for line in format_machine(Machine()).splitlines()]
    assert "clock_mhz = 200 # SRAM clock (1 to 100000 MHz; documented)" in lines
    assert "format = 1" in lines


def test_bases_are_found_beside_their_file_and_settings_come_last(tmp_path):
    (tmp_path / "lab").mkdir()
    save("sram.clock_mhz = 233\nsram.channels = 2\ndram.banks = 8", "lab/first.toml")
    save('base = "first.toml"\nsram = {channels = 3}\ndram.banks = 16', "lab/second.toml")
    machine = load_machine("lab/second.toml", {"dram.banks": "2"})
    assert machine.name == "second"
    assert (machine.sram.clock_mhz, machine.sram.channels, machine.dram.banks) == (233, 3, 2)
    assert machine.me == Machine().me


def test_a_circle_of_bases_is_refused():
    save('base = "b.toml"', "a.toml")
    save('\nbase = "./a.toml"', "b.toml")
    assert refusal("a.toml") == "b.toml:2: the bases go round in a circle: a.toml -> b.toml -> a.toml"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("latin-1"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(" ", "\t"),
        CLEAN.replace(" ", "\N{NO-BREAK SPACE}"),
        CLEAN.replace("[sram]\nclock_mhz", "[SRAM]\nClock-MHz"),
        CLEAN.replace("233", '"233"'),
        CLEAN.replace("233", "233.0"),
        CLEAN.rstrip(),
    ],
)
def test_files_as_people_save_them(saved):
    expected = load_machine(Machine(), {"name": "café", "sram": {"clock_mhz": 233}, "dram.channels": 2})
    assert load_machine(save(saved)) == expected != Machine(name="café")


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("[sram]\nclock_mz = 2", 2, "unknown field 'sram.clock_mz'; did you mean sram.clock_mhz?"),
        ("[srma]\n\nchannels = 2", 3, "did you mean sram.channels?"),
        ("banks = 2", 1, "did you mean dram.banks?"),
        ('bsae = "ixp2800"', 1, "did you mean base?"),
        ('[me]\nbase = "ixp2800"', 2, "base belongs at the top"),
        ("\n[cache]", 2, "unknown field 'cache'"),
        ("sram = 3", 1, "sram is a table"),
        ("[sram]\nchannels = 9", 2, "sram.channels must be a whole number, 1 to 8 channels, not 9"),
        ("\nsram = {channels = 1.5}", 2, "not 1.5"),
        ("sram.channels = true", 1, "not true"),
        ("sram.channels = [1]", 1, "not [1]"),
        ("sram.channels = nan", 1, "not nan"),
        ('name = "\\u001b[2J"', 1, "name must be one line of text, not '\\x1b[2J'"),
        ("[bus]\n\nclusters = 3", 3, "bus.clusters must be a power of two, not 3"),
        ("[me]\nclock_mhz = 1\nCLOCK_MHZ = 2", 3, "given twice"),
        ("[me]\nclock_mhz = 1\nclock_mhz = 2", 3, "given twice"),
        ("[me]\nclock_mhz = 1400 MHz\n", 2, "is not valid TOML"),
        ("base = “ixp2800”", 1, "U+201C LEFT DOUBLE QUOTATION MARK"),
        ("base = ixp2800", 1, "text goes in quotes"),
        ("base = 2800", 1, "base must be a preset's name"),
        ('base = "ixp280"', 1, "did you mean ixp2800?"),
        ('base = "gone.toml"', 1, "there is no machine file 'gone.toml'"),
        ("format = 2\nfuture = 1", 1, "format 1, not 2"),
    ],
)
def test_a_broken_file_is_refused_at_its_line(text, line, message):
    said = refusal(save(text))
    assert said.startswith(f"m.toml:{line}: ")
    assert message in said


@pytest.mark.parametrize(
    "text", ["sram.clock_mhz=233", " SRAM.clock-mhz = 0xe9", "sram.clock_mhz=233.0", "sram.clock_mhz=233e0"]
)
def test_settings_are_parsed(text):
    assert load_machine("ixp2800", parse_settings(["sram.clock_mhz=1", text])).sram.clock_mhz == 233


def test_bad_settings_are_refused():
    assert "did you mean dram.clock_mhz?" in refusal("ixp2800", {"dram.clock": 533})
    assert "1 to 100000 MHz, not 'fast'" in refusal("ixp2800", {"dram.clock_mhz": "fast"})
    with pytest.raises(UsageError, match="KEY=VALUE"):
        parse_settings(["dram.clock_mhz"])


def test_an_unknown_machine_is_refused():
    save("", "mine.toml")
    assert "did you mean mine.toml?" in refusal("mine")
    assert "mine.toml is empty" in refusal("mine.toml")
    assert "the presets are ixp2800" in refusal("pentium")
    assert "it is a folder" in refusal(".")


def test_a_number_may_have_an_exponent():
    assert load_machine("ixp2800", parse_settings(["sram.clock_mhz=1e3"])).sram.clock_mhz == 1000
    with pytest.raises(UsageError, match="whole number"):
        load_machine("ixp2800", parse_settings(["sram.clock_mhz=1e-3"]))
