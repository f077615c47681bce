// The program at flow level: each thread works through its own list of flows, a chunk at a time.

#include "io.uc"
#include "modes.uc"
#include "descriptor.uc"

#define_eval _CHUNK_BLOCKS (_CHUNK / _BLOCK)

#macro _preload_base(table)
    #if (_HELD_/**/table && !_OWN_/**/table)
        load_constant(_base_/**/table, _BASE_/**/table)
    #endif
#endm

#macro _start_thread()
.begin
    .reg _thread _channel
    local_csr_rd[ACTIVE_CTX_STS]
    immed[_thread, 0]
    alu[_thread, _thread, AND, 0xff]            // the ME's number, then three bits of context
    alu_shf[_descriptor, --, B, _thread, <<6]
    alu_shf[_channel, _CHANNEL_MASK, AND, _thread, >>3]
    alu_shf[_descriptor, _descriptor, OR, _channel, <<30]
    #if (_MODE_HASH)
        _start_hashing(_thread)
    #else
        _start_output(_thread)
    #endif
    _each_table(_preload_base)
.end
#endm

#macro _run_algorithm()
    _compute()
    _settle()
    _rewind_keys()
#endm

// The blocks of a chunk are in different transfer registers, so their I/O is written out for each,
// and they share the algorithm as a subroutine.
.reg _return
#macro _call_algorithm()
    #if (_CHUNK_BLOCKS == 1)
        _run_algorithm()
    #else
        br[_algorithm#], defer[1]
        load_addr[_return, back#]
    back#:
    #endif
#endm

#macro _do_block(n)
    #if ((n == 0) && !OPT_ASYNC)
        _request_input(0)
    #endif
    #if ((n == 0) && !(OPT_ASYNC && _LATE_INPUT))
        _await_input()
    #endif
    _take(n)
    #if ((n == _CHUNK_BLOCKS - 1) && !_LATE_INPUT)
        _input_used()
    #endif
    _call_algorithm()
    #if ((n == 0) && OPT_ASYNC && _LATE_INPUT)
        _await_input()
    #endif
    #if ((n == 0) && !_MODE_HASH)
        _await_output()
    #endif
    _give(n)
    #if (n < _CHUNK_BLOCKS - 1)
        alu[_left, _left, -, _BLOCK]
        beq[_chunk_done#]                       // the flow ends inside this chunk
    #elif (_LATE_INPUT)
        _input_used()
    #endif
#endm

    _start_thread()
_flow#:
    _read_descriptor()
    _copy_tables()
    _rewind_keys()
    _start_flow(_iv)
    alu[--, --, B, _left]
    beq[_flow_done#]
    #if (OPT_ASYNC)
        _request_input(0)
    #endif
_chunk#:
    #define_eval _BLOCK_NUMBER 0
    #repeat (_CHUNK_BLOCKS)
        _do_block(_BLOCK_NUMBER)
        #define_eval _BLOCK_NUMBER (_BLOCK_NUMBER + 1)
    #endloop
_chunk_done#:
    #if (!_MODE_HASH)
        _write_output()
        alu[_target, _target, +, _CHUNK]
    #endif
    alu[--, --, B, _left]
    bne[_chunk#]
_flow_done#:
    _finish_flow()
    #if (_MORE_FLOWS)
        alu[--, --, B, _descriptor]
        bne[_flow#]
    #endif
    #if (!_MODE_HASH)
        _await_output()
    #endif
    ctx_arb[kill]

#if (_CHUNK_BLOCKS > 1)
.subroutine
_algorithm#:
    _run_algorithm()
    rtn[_return]
.endsub
#endif
