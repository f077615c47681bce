// An ME that has no partner can write its own next-neighbour registers. They then hold what must last a whole
// flow, and leave the general registers to the rounds. But a write takes _NN_LATENCY cycles to land.

#pragma once

.init_nn_mode self

// Waits until the last write can be read, given that `between` other instructions come before the read.
#macro _await_own_writes(between)
    #define_eval _TO_WAIT (_NN_LATENCY - 1 - (between))
    #if (_TO_WAIT <= 8)
        _nops(_TO_WAIT)
    #else
    .begin
        .reg _trips
        load_constant(_trips, (_TO_WAIT / 2))
    again#:
        alu[_trips, _trips, -, 1]
        bne[again#]
    .end
    #endif
#endm
