"""Numbers for registers and signals, from the flow of control and the live ranges along it."""
