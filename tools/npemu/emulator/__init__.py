"""The Python side of the emulator: a job goes in, and counters and memory come out."""

from npemu.emulator.checkpoints import Checkpoints
from npemu.emulator.job import (
    ME_COUNT,
    Break,
    EngineSpace,
    Job,
    Load,
    Program,
    Region,
    Space,
    Tier,
    TraceWindow,
    Watch,
)
from npemu.emulator.media import Frame, Media, MediaEvents, Received, Sent
from npemu.emulator.session import Session

__all__ = [
    "ME_COUNT",
    "Break",
    "Checkpoints",
    "EngineSpace",
    "Frame",
    "Job",
    "Load",
    "Media",
    "MediaEvents",
    "Program",
    "Received",
    "Region",
    "Sent",
    "Session",
    "Space",
    "Tier",
    "TraceWindow",
    "Watch",
]
