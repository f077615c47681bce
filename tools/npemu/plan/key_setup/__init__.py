"""Key set-up on the chip.

The planner lays a run out as if the host were to load the schedules. Then those loads are taken out of
the job: each becomes an order to copy from a work area, and the expected value for the check.

    options     what may be asked for
    areas       room for the set-up's own tables, and the source that goes before the flow's program
    orders      which thread builds and copies what
    measure     a replay that times the barriers and compares the schedules
"""
