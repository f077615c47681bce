// Moving a flow's data between RDRAM and the transfer registers.
//
// A chunk moves in commands of _BURST bytes. With `async`, a write is not waited for until its registers
// are needed again.

#define _INPUT_AT (_BUFFER * _CHUNK / 4)
#define _OUTPUT_AT 0

#if (_READS)
    .reg volatile read $$_input[(_BUFFERS * _CHUNK / 4)]
#endif
.reg volatile write $$_output[_OUTPUT_WORDS]

// RDRAM keeps no order, so each command in flight has its own signal.
#define_eval _PIECES ((_CHUNK + _BURST - 1) / _BURST)
.sig _read0 _read1 _read2 _read3
.sig volatile _written

#macro _move_piece(operation, registers, address, piece, signal)
    #define_eval _PIECE_START ((piece) * _BURST)
    #define_eval _PIECE_BYTES (_CHUNK - _PIECE_START)
    #if (_PIECE_BYTES > _BURST)
        #define_eval _PIECE_BYTES _BURST
    #endif
    dram[operation, registers[(_PIECE_START / 4)], address, _PIECE_START, (_PIECE_BYTES / 8)], sig_done[signal]
#endm

// Starts reading up to _INPUT_DEPTH pieces, from piece `first`.
#macro _request_pieces(first)
    #define_eval _IN_FLIGHT 0
    #while ((_IN_FLIGHT < _INPUT_DEPTH) && (first + _IN_FLIGHT < _PIECES))
        _move_piece(read, $$_input, _source, (first + _IN_FLIGHT), _read/**/_IN_FLIGHT)
        #if (_IN_FLIGHT == 0)
            #define_eval _INPUT_SIGNALS '_read0'
        #else
            #define_eval _INPUT_SIGNALS '_INPUT_SIGNALS, _read/**/_IN_FLIGHT'
        #endif
        #define_eval _IN_FLIGHT (_IN_FLIGHT + 1)
    #endloop
#endm

#if (_PREFETCH == 2)            // a chunk is then one piece
    #macro _request_input()
        dram[read, $$_input[_INPUT_AT], _source, 0, (_CHUNK / 8)], sig_done[_read/**/_BUFFER]
        _advance(_source, _source_run)
    #endm

    #macro _await_input()
        ctx_arb[_read/**/_BUFFER]
    #endm
#else
    #macro _request_input()
        _request_pieces(0)
    #endm

    // Waits for the pieces that were requested, and reads the rest of the chunk.
    #macro _await_input()
        ctx_arb[_INPUT_SIGNALS]
        #define_eval _NEXT_PIECE _INPUT_DEPTH
        #while (_NEXT_PIECE < _PIECES)
            _request_pieces(_NEXT_PIECE)
            ctx_arb[_INPUT_SIGNALS]
            #define_eval _NEXT_PIECE (_NEXT_PIECE + _INPUT_DEPTH)
        #endloop
        _advance(_source, _source_run)
    #endm
#endif

// With `async`, the last piece stays in flight.
#macro _write_output()
    #define_eval _NEXT_PIECE 0
    #repeat (_PIECES)
        _move_piece(write, $$_output, _target, _NEXT_PIECE, _written)
        #define_eval _NEXT_PIECE (_NEXT_PIECE + 1)
        #if (!OPT_ASYNC || (_NEXT_PIECE < _PIECES))
            ctx_arb[_written]
        #endif
    #endloop
#endm

// Only the first bytes of the registers, in one command.
#macro _write_bytes(count)
    dram[write, $$_output[0], _target, 0, ((count) / 8)], sig_done[_written]
    #if (!OPT_ASYNC)
        ctx_arb[_written]
    #endif
#endm

#macro _await_output()
    #if (OPT_ASYNC)
        ctx_arb[_written]
    #endif
#endm

// The first chunk has no earlier write to wait for, so the thread sends itself that pair of signals.
#macro _start_io(thread)
    .set $$_output
    #if (OPT_ASYNC)
    .begin
        .reg _context _message
        alu[_context, thread, AND, 7]
        alu[_message, _context, OR, (&_written << 3)]
        local_csr_wr[SAME_ME_SIGNAL, _message]
        alu[_message, _message, +, 8]
        local_csr_wr[SAME_ME_SIGNAL, _message]
        .set_sig _written
    .end
    #endif
#endm
