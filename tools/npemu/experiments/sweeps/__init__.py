"""Sweeps: `axes` makes the points, `bundle` and `tasks` make each runnable anywhere, `sweep` runs them."""
