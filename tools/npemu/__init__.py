"""npemu: a cycle-exact emulator of an IXP2800-style network processor."""

__version__ = "0.1.0"
