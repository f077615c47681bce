// A pipeline worker's input and output: it asks the reader for each chunk, and hands it on to the writer.
//
// The ME's threads share one ring, which the reader fills in the order of their requests. So they queue
// up in that order, and each wakes the next when it has taken its own chunk.

#include "rings.uc"

#define _INPUT_AT 1
#define _OUTPUT_AT 2

.reg _sender
.reg volatile read $$_input[(_INPUT_AT + _CHUNK_WORDS)]
.reg volatile write $$_output[(_OUTPUT_AT + _CHUNK_WORDS)] $$_request[2]
.reg volatile @_queue @_queue_bits      // three bits for each waiting context, the first lowest
.init @_queue 0
.init @_queue_bits 0
.sig volatile _go _taken _turn
.addr _go _GO
.addr _taken _TAKEN
.addr _turn 3
.set_sig _go _taken _turn

#macro _signal_context(context, signal)
.begin
    .reg _message
    alu[_message, context, AND, 7]
    alu[_message, _message, OR, (&signal << 3)]
    local_csr_wr[SAME_ME_SIGNAL, _message]
.end
#endm

#macro _put(registers, ring, words)
.begin
    .reg _ring
    immed[_ring, (4 * ring)]
    scratch[put, registers[0], _ring, 0, words]     // the answer to it shows that it is done
.end
#endm

#macro _start_io(thread)
.begin
    .reg _me _cluster
    .set $$_output
    alu_shf[_me, 7, AND, thread, >>3]
    alu_shf[_cluster, 8, AND, thread, >>4]          // the hardware numbers ME 8 as 0x10
    alu[_me, _me, OR, _cluster]
    alu_shf[_sender, _GO, OR, thread, <<4]
    alu_shf[_sender, _sender, OR, _me, <<18]
    #if (OPT_ASYNC)                                 // the first chunk has no earlier one to wait for
        _signal_context(thread, _taken)
    #endif
    ctx_arb[_go]
.end
#endm

#macro _request_input()
.begin
    .reg _context _place _shifted
    move($$_request[0], _sender)
    move($$_request[1], _source)
    _put($$_request, _READER, 2)
    alu_shf[_context, 7, AND, _sender, >>4]
    move(_place, @_queue_bits)
    bne[behind_others#]
    _signal_context(_context, _turn)
behind_others#:
    alu[@_queue_bits, _place, +, 3]                 // the A operand sets the next instruction's shift
    alu_shf[_shifted, --, B, _context, <<indirect]
    alu[@_queue, @_queue, OR, _shifted]
.end
#endm

#macro _get_input(ring)
.begin
    .sig _got
    scratch[get, $$_input[0], ring, 0, (_INPUT_AT + _CHUNK_WORDS)], ctx_swap[_got]
.end
#endm

// The report counts the time in a macro named _poll as waiting.
#macro _poll(ring)
again#:
    _get_input(ring)
    alu[--, --, B, $$_input[0]]
    beq[again#]
#endm

#macro _await_input()
.begin
    .reg _ring _rest
    #if (_POLL)
        ctx_arb[_turn]
    #else
        ctx_arb[_turn, _go]
    #endif
    alu_shf[_ring, --, B, _sender, >>16]
    _get_input(_ring)
    #if (_POLL)
        alu[--, --, B, $$_input[0]]
        bne[arrived#]
        _poll(_ring)
    arrived#:
    #endif
    move(_rest, @_queue)
    alu_shf[_rest, --, B, _rest, >>3]
    move(@_queue, _rest)
    alu[@_queue_bits, @_queue_bits, -, 3]
    beq[nobody_behind#]
    _signal_context(_rest, _turn)
nobody_behind#:
    _advance(_source, _source_run)
.end
#endm

#macro _write_output()
    move($$_output[0], _sender)
    move($$_output[1], _target)
    _put($$_output, _WRITER, (_OUTPUT_AT + _CHUNK_WORDS))
    #if (!OPT_ASYNC)
        ctx_arb[_taken]
    #endif
#endm

#macro _await_output()
    #if (OPT_ASYNC)
        ctx_arb[_taken]
    #endif
#endm
