"""The authors' proposed hardware changes. Each is a file in machines/, described by its first line."""

from pathlib import Path
from statistics import geometric_mean

from npemu.files import read_text
from npemu.rows import Row
from npemu.studies import Chart, Point, Section, Table
from npemu.studies.catalog.ixp2800.points import PAIR_MODES, TEN, TITLES, Chip, with_options

MACHINES = Path(__file__).with_name("machines")
FULL_LOAD = "8 MEs x 8 threads"


def proposals() -> dict[str, tuple[Path, str]]:
    """Each change's file and its extent, by title."""
    lines = {
        path: read_text(path).partition("\n")[0].lstrip("# ") for path in sorted(MACHINES.glob("*.toml"))
    }
    return {line.partition(": ")[0]: (path, line.partition(": ")[2]) for path, line in lines.items()}


def _loads(chip: Chip) -> dict[str, list[Point]]:
    return {
        FULL_LOAD: [chip.point(name, 8, 8) for name in TEN],
        "One thread": [chip.point(name, 1, 1) for name in TEN],
        "One thread on a pair": [chip.pair_point(name, 2, 1) for name in PAIR_MODES],
    }


def _speed_ups(chip: Chip, machine: Path, experiment: str) -> dict[str, list[float]]:
    bench, on_it = chip.bench, with_options(machine=machine)
    loads = _loads(chip)
    bench.run(experiment, [on_it(point) for points in loads.values() for point in points])
    return {load: [bench[on_it(p)].mbps / bench[p].mbps for p in points] for load, points in loads.items()}


def hardware(chip: Chip, title: str) -> Section:
    changes = proposals()
    measured = {change: _speed_ups(chip, path, title) for change, (path, _) in changes.items()}
    means = {
        change: {load: geometric_mean(each) for load, each in loads.items()}
        for change, loads in measured.items()
    }
    ranked = sorted(changes, key=lambda change: [-round(mean, 2) for mean in means[change].values()])
    ranking: list[Row] = [
        {
            "Rank": rank,
            "Change": change,
            "Extent": changes[change][1],
            **{load: mean - 1 for load, mean in means[change].items()},
            "File": changes[change][0].name,
        }
        for rank, change in enumerate(ranked, 1)
    ]
    each: list[Row] = [
        {
            "Change": change,
            **{TITLES[name]: ratio - 1 for name, ratio in zip(TEN, measured[change][FULL_LOAD], strict=True)},
        }
        for change in ranked
    ]
    series = {change: measured[change][FULL_LOAD] for change in ranked}
    return Section(
        title,
        [
            "The authors proposed these and did not measure them. The extent of each is our choice, and the "
            f"ranking depends on it. They are ranked by the geometric mean gain of the ten at {FULL_LOAD}. "
            "The machine files are in tools/npemu/studies/catalog/ixp2800/machines, "
            "and --machine takes them.",
            "The ranking also inherits the fit. None of the six adds RDRAM bandwidth, so an algorithm that "
            "is bound by it gains nothing, and the slow command bus enlarges the gains of AES and Blowfish.",
        ],
        [
            Chart(
                "hardware",
                "bar",
                f"Each change at {FULL_LOAD}",
                list(TITLES.values()),
                {"": series},
                y="times as fast",
            )
        ],
        [
            Table("hardware", "Mean gain", ranking, dict.fromkeys(_loads(chip), "+.0%"), main=True),
            Table(
                "hardware-by-algorithm",
                f"Gain at {FULL_LOAD}",
                each,
                dict.fromkeys(TITLES.values(), "+.0%"),
                main=True,
            ),
        ],
    )
