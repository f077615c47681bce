// Key set-up, which every thread runs before its first flow.
//
//   one key        build (on one thread, or shared); barrier; all copy the schedule into place; barrier
//   several keys   each thread builds its own schedules and copies them into place; barrier
//
// A task is: the address of a raw key, or 0 for no building; the work area; the list of copies; and the
// address of the next task in SRAM, or 0. The loader leaves a thread's first task in its registers,
// with the part that it is to build and the last context of its ME.

#include "barrier.uc"
#include "copy.uc"

#macro _read_task()
.begin
    .reg read $_field[4]
    .xfer_order $_field
    _transfer(_SRAM, read, $_field[0], _task, 0, 4)
    move(_raw_key, $_field[0])
    move(_work, $_field[1])
    move(_copies, $_field[2])
    move(_task, $_field[3])
    immed[_part, 0]
.end
#endm

.begin
    .reg _copies _task _part _last_context
    .sig volatile _gathered _released
    .set _raw_key _work _copies _task _part _last_context
_next_task#:
    alu[--, --, B, _raw_key]
    beq[_built#]
    _each_table(_preload_base)
    key_setup(_part)
    entries_done()
    lookups_done()
_built#:

#if (_ONE_SCHEDULE)
_barrier_in_1#:
    _arrive(1, _wait_1#)
_barrier_out_1#:
    _release()
_wait_1#:
    ctx_arb[_released]
    _run_copies(_copies)
#else
    _run_copies(_copies)
    alu[--, --, B, _task]
    beq[_barrier_in_2#]
    _read_task()
    br[_next_task#]
#endif

_barrier_in_2#:
    _arrive((1 + _ONE_SCHEDULE), _wait_2#)
_barrier_out_2#:
    _release()
_wait_2#:
    ctx_arb[_released]
.end
_set_up#:
