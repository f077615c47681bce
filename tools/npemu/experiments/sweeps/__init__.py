"""Sweeps: `axes` makes the points, `luggage` and `tasks` make each runnable anywhere, `sweep` runs them."""
