"""Key set-up on the chip.

A run is laid out as if the host were to load the schedules. Each of those loads then becomes a task for a
thread, which copies from a work area, and the value that runner/key_setup.py expects to find.

    areas       room for the set-up's own tables, and the source that goes before the flow's program
    tasks       which thread builds and copies what
"""
