"""What each form of parallelism gains, in simulated cycles, and what its report says."""

import pytest

import npemu


def test_one_des_flow_in_icbc_is_twelve_times_faster_on_sixteen_mes():
    one, sixteen = (npemu.run("des", parallel="block", mode="icbc", bytes="64K", mes=n) for n in (1, 16))
    assert one.verified and sixteen.verified and one.flows == sixteen.flows == 1
    assert one.outputs == sixteen.outputs
    assert one.cycles >= 12 * sixteen.cycles


@pytest.mark.parametrize(("name", "parallel"), [("aes", "fork-join"), ("sha1", "helper")])
def test_a_pair_gives_the_same_bytes_faster_per_flow(name, parallel):
    alone, paired = (npemu.run(name, parallel=mode, mes=8, bytes=256) for mode in ("flow", parallel))
    assert (alone.flows, paired.flows) == (64, 32)
    assert paired.outputs == alone.outputs[:32]
    assert paired.flow_mbps > 1.3 * alone.flow_mbps
    for run in (alone, paired):  # equal flows, which all end at about the same time
        assert run.flow_mbps == pytest.approx(run.throughput_mbps / run.flows, rel=0.1)


def test_a_lone_thread_in_fork_join_waits_for_its_partner(cli):
    run = cli("run aes --parallel fork-join --mes 2 --threads 1 --bytes 160 --no-pad --json").json
    assert run["bottleneck"]["kind"] == "sync"
    forks = 10 * 9  # blocks, and the rounds of each but the last
    assert [tuple(link.values()) for link in run["links"]] == [
        ("next-neighbour", "main", "partner", 4 * forks),
        ("reflector", "partner", "main", 4 * forks),
    ]
    for role, me in zip(run["roles"], run["mes"], strict=True):
        assert role["waiting_on_partner"] == pytest.approx(me["idle_by"]["sync"] / run["cycles"], abs=1e-6)


def test_a_starved_worker_waits_as_long_polling_as_sleeping():
    options = {"parallel": "pipeline", "mode": "ctr", "bytes": "4K", "threads": 1}
    sleep, poll = (npemu.run("rc5", wait=wait, **options).roles[1] for wait in ("sleep", "poll"))
    assert poll.waiting_on_memory >= 0
    assert poll.waiting_on_partner == pytest.approx(sleep.waiting_on_partner, abs=0.05)


def test_a_pipeline_counts_polling_as_waiting_and_splits_its_time():
    options = {"parallel": "pipeline", "mode": "ctr", "bytes": "4K", "strict": True}
    sleep, poll = (npemu.run("rc5", wait=wait, **options) for wait in ("sleep", "poll"))
    assert poll.memories["scratch"].reads > 1.2 * sleep.memories["scratch"].reads
    for run in (sleep, poll):
        assert run.verified
        assert run.bottleneck.kind == "sync"  # one reader cannot feed 14 workers a cipher this light
        assert [(time.role, len(time.mes)) for time in run.roles] == [
            ("reader", 1),
            ("worker", 14),
            ("writer", 1),
        ]
        assert run.roles[1].waiting_on_partner > 0.4
        assert [link.words for link in run.links] == [512 * words for words in (2, 1 + 2, 2 + 2)]
        assert [stage.stage for stage in run.stages] == ["read", "encrypt", "write"]
        assert run.stages[0].cycles > 512 * run.memories["dram"].read_latency.min
    assert npemu.run("des", **options).stages[1].share > sleep.stages[1].share + 0.2


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("aes --parallel fork-join --bytes 64", ["Mbit/s a flow", "8 partners", "reflector", "T2 (partner)"]),
        ("aes --parallel pipeline --mode icbc --iblock CHUNK --wait poll", ["1 reader", "Stages read"]),
        ("aes --mode icbc --iblock 1K", ["block, 128 chains, 1,024 B Iblocks", "the input fills only 2"]),
    ],
)
def test_the_report_fits_one_screen_and_the_run_can_be_repeated(cli, options, words):
    shown, run = cli(f"run {options}"), cli(f"run {options} --json").json
    lines = shown.out.splitlines()
    assert len(lines) <= 24 and max(map(len, lines)) <= 80
    assert [word for word in words if word not in shown.prose] == []
    assert npemu.run(**run["workload"]).cycles == run["cycles"]


def test_list_says_which_algorithms_have_each_form(cli):
    assert "fork-join: 3des, aes, des helper: md5, sha1" in cli("list").prose
