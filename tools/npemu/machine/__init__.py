"""The machine as data: its fields, its presets, and users' machine files."""

from npemu.machine.schema import Machine

__all__ = ["Machine"]
