"""`tune`, `--tables best`, and the search in `explain`."""

import json
import shlex
from itertools import product
from pathlib import Path

import pytest

import npemu
from npemu.cli.app import execute
from npemu.errors import UsageError
from npemu.experiments.search import work
from npemu.experiments.search.bandwidth import Bandwidth
from npemu.experiments.search.searches import search
from npemu.experiments.search.trials import Task, attempt
from npemu.machine import Machine
from npemu.plan.spelling import parse_tables

LOPSIDED = str(Path(__file__).with_name("lopsided.py"))
WORK = {"mes": 8, "bytes": 64, "flows": 64, "keys": "shared"}
HELD = WORK | {"kernel": "classic", "opt": "all", "burst": 8, "prefetch": 1}
PLACES = ("local", "scratch", "sram", "sram:all", "dram")


def tune(target, **options):
    return npemu.tune(target, jobs=1, **options)


def from_cli(capsys, *words):
    status = execute([*map(str, words), "--json"])
    return status, json.loads(capsys.readouterr().out)


@pytest.fixture(scope="module")
def every_placement():
    """Each that fits, with eight threads and with two."""
    trials = {}
    for cold, hot, threads in product(PLACES, PLACES, (8, 2)):
        if (cold, hot) != ("local", "local"):
            settings = HELD | {"tables": f"COLD={cold}+HOT={hot}", "threads": threads}
            trials[settings["tables"], threads] = attempt(Task(LOPSIDED, settings, Machine()), lambda _: None)
    return trials


@pytest.fixture(scope="module")
def found():
    return tune(LOPSIDED, **HELD)


def test_it_comes_within_two_percent_of_an_enumeration(every_placement, found):
    best = max(trial.throughput_mbps for trial in every_placement.values())
    assert found.default.throughput_mbps < 0.7 * best  # or there would be nothing to find
    assert found.best.throughput_mbps >= 0.98 * best
    assert found.ended == "converged" and found.pruned > 0 and found.tried < len(every_placement)


def test_no_run_beats_its_bound_and_some_come_close(every_placement):
    probe, latitude = every_placement["COLD=sram+HOT=sram", 8].part(0)
    # Four rounds of one cold and three hot look-ups, in 64 flows of nine blocks with their padding.
    assert [probe.reads[name].commands for name in ("COLD", "HOT")] == [4 * 64 * 9, 12 * 64 * 9]
    model = Bandwidth(Machine(), latitude, probe.reads, clusters=1, threads=64)
    shares = {
        key: model.bound(parse_tables(key[0], latitude.demands, 4)) / trial.cycles
        for key, trial in every_placement.items()
    }
    assert max(shares.values()) <= 1
    assert shares["COLD=local+HOT=sram", 8] > 0.9 and shares["COLD=local+HOT=dram", 8] > 0.5


def test_every_figure_is_that_of_a_run(found, capsys):
    _, again = from_cli(capsys, *shlex.split(found.command)[1:])
    assert again["verified"] and again["throughput_mbps"] == found.best.throughput_mbps
    for each in (found.default, *found.ranking):
        assert npemu.run(LOPSIDED, **each.options).cycles == each.cycles
        assert HELD.items() <= each.options.items()
    for decision in found.decisions:
        without = npemu.run(LOPSIDED, **found.best.options | {decision.option: None})
        assert without.throughput_mbps == decision.without_mbps < found.best.throughput_mbps
    assert found.decisions and found.best.throughput_mbps <= found.bound.throughput_mbps


def test_workers_change_nothing():
    alone, together = (npemu.tune(LOPSIDED, jobs=jobs, budget=6, **HELD) for jobs in (1, 2))
    assert alone == together and alone.ended == "budget" and alone.tried <= 6


def test_the_smallest_budget_still_matches_the_tuned_rule():
    options = {"mes": 1, "bytes": 128}
    rule, found = npemu.run("md5", kernel="tuned", **options), tune("md5", budget=1, **options)
    assert (
        found.tried == 1
        and found.best.throughput_mbps >= rule.throughput_mbps > found.default.throughput_mbps
    )


def test_fewer_threads_do_the_same_flows():
    """RC4's state is in words only up to two threads, which repays their number."""
    found = tune("rc4", mes=1, bytes=512, kernel="classic", opt="all", burst=8, prefetch=1, tables="auto")
    assert found.best.options["threads"] <= 2
    assert npemu.run("rc4", **found.best.options).outputs == npemu.run("rc4", mes=1, bytes=512).outputs


def test_short_runs_rank_and_full_runs_report(monkeypatch, tmp_path):
    monkeypatch.setattr(work, "SHORT_EFFORT", 1)
    for number in range(8):
        (tmp_path / str(number)).write_bytes(bytes(600 + number))
    found = tune(LOPSIDED, mes=1, inputs=[tmp_path], tables="best", budget=10)
    assert 0 < found.short_runs < found.tried and found.best.speedup > 1
    for each in found.ranking:
        again = npemu.run(LOPSIDED, **each.options)
        assert (again.bytes, again.cycles) == (sum(range(600, 608)), each.cycles)


def test_each_part_of_a_mix_is_searched_and_keeps_what_it_was_given():
    options = HELD | {"mes": 6, "threads": 8, "flows": 16, "bytes": 32, "tables": "best"}
    programs = {"2-3": LOPSIDED, "4-5": f"{shlex.quote(LOPSIDED)} --tables HOT=scratch"}
    found = tune(LOPSIDED, programs=programs, budget=12, **options)
    again = npemu.run(LOPSIDED, **found.best.options)
    assert again.cycles == found.best.cycles < found.default.cycles
    assert [row.tier for row in again.placement if row.table.endswith("HOT")] == ["local", "local", "scratch"]


def test_wrong_bytes_never_win(tmp_path):
    """This kernel forgets its rounds without `preload`, which makes it very fast."""
    source = Path(LOPSIDED).with_suffix(".uc").read_text()
    rounds = "    rounds((ROUNDS / 2), lopsided_two_rounds, block)\n"
    (tmp_path / "lopsided.uc").write_text(source.replace(rounds, f"#if (_PRELOADS)\n{rounds}#endif\n"))
    (tmp_path / "lopsided.py").write_text(Path(LOPSIDED).read_text())
    found = tune(tmp_path / "lopsided.py", mes=1, threads=2, bytes=8, burst=8, prefetch=1, tables="auto")
    assert "preload" not in found.command and "--opt all-preload" in found.wrong[0]


def test_ctrl_c_gives_the_best_so_far(capsys, monkeypatch):
    def interrupt(title, done, total):
        if done >= 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as stop:
        search(LOPSIDED, HELD, jobs=1, on_step=interrupt)
    so_far = stop.value.tuning
    assert so_far.ended == "interrupted" and so_far.best.speedup > 1
    assert npemu.run(LOPSIDED, **so_far.best.options).cycles == so_far.best.cycles
    monkeypatch.setattr("npemu.cli.tune.step_log", lambda _: interrupt)
    status, printed = from_cli(capsys, "tune", LOPSIDED, "--mes", 1, "--bytes", 8, "--jobs", 1)
    assert (status, printed["error"]["kind"]) == (130, "interrupted") and printed["best"]["verified"]


def test_the_report_says_whether_the_win_survives(capsys):
    words = [
        "--mes",
        "8",
        "--bytes",
        "16",
        "--flows",
        "32",
        "--tables",
        "best",
        "--budget",
        "4",
        "--jobs",
        "1",
    ]
    assert execute(["tune", LOPSIDED, *words, "--uncertainty"]) == 0
    report = capsys.readouterr().out
    assert "faster on all 32 plausible chips" in report and "(the default)" in report
    assert "--uncertainty" not in report


def test_the_page_defines_every_key(found):
    def keys(value):
        if isinstance(value, list):
            return {key for item in value for key in keys(item)}
        items = value.items() if isinstance(value, dict) else ()
        return {
            name
            for key, item in items
            for name in (key, *keys(key not in ("options", "bottleneck") and item))
        }

    page = (Path(__file__).parents[2] / "docs" / "tuning.md").read_text()
    assert [key for key in keys(found.to_dict()) if f"`{key}`" not in page] == []


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"budget": 0}, "--budget"),
        ({"out": "x"}, "writes no files"),
        ({"tables": "T9=sram"}, "no table 'T9'"),
    ],
)
def test_bad_options_are_refused(options, complaint):
    with pytest.raises(UsageError, match=complaint):
        tune(LOPSIDED, **WORK | options)


def test_a_bare_program_is_refused(tmp_path):
    (tmp_path / "p.uc").write_text("ctx_arb[kill]")
    with pytest.raises(UsageError, match="bare program"):
        tune(tmp_path / "p.uc")


@pytest.mark.parametrize(("name", "mes", "guessed"), [("aes", 8, "T4=sram+K=dram"), ("blowfish", 1, "sram")])
def test_explain_offers_a_placement_as_good_as_a_lucky_guess(name, mes, guessed):
    why = npemu.explain(name, mes=mes, bytes=256)
    (offered,) = (each for each in why.suggestions if "--tables" in each.command)
    lucky = npemu.run(name, mes=mes, bytes=256, tables=guessed)
    assert offered.speedup >= round(why.run.cycles / lucky.cycles, 4) > 1.05


def test_tables_best_runs_what_it_found_and_records_it(found):
    run = npemu.run(LOPSIDED, tables="best", **HELD)
    assert run.throughput_mbps >= 0.98 * found.best.throughput_mbps and "--tables best" in run.notes[-1]
    assert npemu.run(**run.workload).cycles == run.cycles and "best" not in run.workload["tables"]
    (point,) = npemu.sweep(LOPSIDED, tables="best", jobs=1, charts=False, **HELD).points
    assert point.row["cycles"] == run.cycles


def test_tables_named_beside_best_are_held():
    placement = npemu.profile(LOPSIDED, tables="HOT=sram:1+Best", **HELD | {"mes": 1}).run.placement
    assert {row.table: row.site for row in placement}["HOT"] == "sram:1"


def test_a_router_is_ranked_by_the_rate_that_it_delivers():
    options = {"mes": 3, "bytes": 40, "packets": 600}
    found = tune("forward", rate="max", budget=4, **options)
    assert found.searched == ["threads"] and "--rate" not in found.command
    rates = [npemu.run("forward", **each.options).throughput_mbps for each in found.ranking]
    assert len(rates) > 2 and rates == sorted(rates, reverse=True) and rates[0] == found.best.throughput_mbps


def test_a_gateway_gets_the_tuned_kernel():
    found = tune("esp", mes=4, bytes=40, packets=20, budget=1, threads=4, opt="all", tables="auto")
    assert found.best.options["kernel"] == "tuned" and found.best.verified and found.best.speedup > 1.1
