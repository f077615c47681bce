"""From the emulator's raw counters to statistics, a steady rate and the bottleneck."""
