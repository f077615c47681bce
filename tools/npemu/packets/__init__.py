"""Traffic: Ethernet frames, generated or captured, their times on the wire, and captures to write."""
