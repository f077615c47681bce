"""Going back late in a run replays only a little of it."""

from contextlib import closing

from npemu.cli.app import execute
from npemu.debugger.control import Control
from npemu.emulator.checkpoints import CLOSEST
from npemu.runner import prepare

# A turn of the loop takes four cycles: two instructions, and two lost to the branch.
COUNTING = ".reg turns\nimmed[turns, 0]\nagain#: alu[turns, turns, +, 1]\nbr[again#]"


def test_steps_back_start_from_a_checkpoint_nearby(tmp_path, monkeypatch):
    (path := tmp_path / "count.uc").write_text(COUNTING)
    control = Control(prepare(str(path), {}))
    with closing(control.timeline) as timeline:
        control.go_to(1_000_001)
        control.step_back("instruction", 1)
        starts, restore = [], timeline.checkpoints.restore

        def noting_the_start(cycle):
            process, stop = restore(cycle)
            starts.append(stop["cycle"])
            return process, stop

        monkeypatch.setattr(timeline.checkpoints, "restore", noting_the_start)
        cycles = [timeline.cycle]
        for _ in range(3):
            control.step_back("instruction", 1)
            cycles.append(timeline.cycle)
        assert cycles == [999_998, 999_997, 999_994, 999_993]
        assert min(starts) > 1_000_000 - 3 * CLOSEST
        (register,) = control.code.image.registers
        assert int.from_bytes(timeline.session.read(register.space, 4 * register.number, 4)) == 999_992 // 4


def test_a_frame_is_seen_in_rbuf_and_not_before_it_came(tmp_path, capsys):
    (tmp_path / "script").write_text("goto 1500\nx/1xh rbuf:12\ngoto 0\nprint rbuf[12]\n")
    assert (
        execute(["debug", "forward", "--packets", "1", "--mes", "3", "--script", str(tmp_path / "script")])
        == 0
    )
    shown = capsys.readouterr().out
    assert "0x0800" in shown and "rbuf[12] = 0x00000000" in shown  # IPv4's type, in an Ethernet header
