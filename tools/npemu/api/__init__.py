"""The public functions. Each runs something, renders it, and writes the files that were asked for."""
