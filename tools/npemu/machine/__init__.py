"""The machine as data: its fields, its presets, and users' machine files."""

from npemu.machine.load import load_machine, parse_settings, presets
from npemu.machine.schema import Machine
from npemu.machine.toml import format_machine

__all__ = ["Machine", "format_machine", "load_machine", "parse_settings", "presets"]
