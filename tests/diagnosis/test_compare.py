"""`compare`."""

import json

import pytest

import npemu
from npemu.cli.app import execute


@pytest.fixture(scope="module")
def runs():
    small = {"threads": 1, "bytes": 64, "flows": 2}
    return npemu.run("md5", mes=1, **small), npemu.run("md5", mes=2, set={"sram.clock_mhz": 233}, **small)


def saved(path, document, encoding="utf-8"):
    path.write_text(json.dumps(document), encoding=encoding)
    return str(path)


def test_the_set_up_and_the_result_are_told_apart(runs):
    a, b = runs
    found = npemu.compare(a, b)
    setup = {row.key: (row.a, row.b) for row in found.setup}
    assert setup == {"workload.mes": (1, 2), "machine.sram.clock_mhz": (200, 233)}
    changes = {row.key: row for row in found.changes}
    assert changes["cycles"].ratio == pytest.approx(b.cycles / a.cycles, rel=1e-5)
    assert (changes["mes.1.executing"].a, changes["mes.1.executing"].b) == (None, b.mes[1].executing)
    assert found.speedup == pytest.approx(b.throughput_mbps / a.throughput_mbps, rel=1e-4)
    assert found.same_output


def test_a_repeat_differs_in_nothing(runs):
    again = npemu.profile(**runs[0].workload, machine=runs[0].machine)
    found = npemu.compare(runs[0], again.to_dict())
    assert (found.setup, found.changes, found.speedup) == ([], [], 1)


def test_other_input_is_compared_by_rate(runs):
    longer = npemu.run(**runs[0].workload | {"bytes": 1024})
    found = npemu.compare(runs[0], longer)
    assert (found.same_output, found.speedup > 1, longer.cycles > runs[0].cycles) == (False, True, True)


def test_files_give_what_results_give(runs, tmp_path, capsys):
    files = saved(tmp_path / "a.json", runs[0].to_dict()), saved(tmp_path / "b", runs[1].to_dict(), "utf-16")
    assert execute(["compare", *files, "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == npemu.compare(*runs).to_dict()
    assert execute(["compare", *files]) == 0
    assert "machine.sram.clock_mhz 200 233" in " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "not the JSON of one run"),
        ('{"cycles": NaN}', "not a finite number"),
        ("[1]", "no valid `workload`"),
        ('{"schema": 99}', "schema 99"),
        ('{"schema": 1, "error": {"message": "deadlock"}}', "a failure, not a run: deadlock"),
        ('{"workload": {}, "machine": {}, "cycles": "many"}', "no valid `cycles`"),
    ],
)
def test_what_is_not_a_run_is_refused_by_name(runs, tmp_path, text, complaint):
    (bad := tmp_path / "bad.json").write_text(text)
    with pytest.raises(npemu.NpemuError, match=f"bad.json.*{complaint}") as refusal:
        npemu.compare(runs[0], bad)
    assert refusal.value.exit_status == 2
