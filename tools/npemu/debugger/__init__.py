"""`npemu debug`. Only its commands are an interface; docs/debugger.md lists them.

`shell` reads commands, which `running` and `inspecting` carry out. They move through the run with `control`,
which stops at `points`, and show it with `views`. Only `timeline` starts the emulator.
"""
