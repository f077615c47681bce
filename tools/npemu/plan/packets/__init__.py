"""The packet applications: their stages, memory and programs, and models of what they must send."""
