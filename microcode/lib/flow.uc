// The program of every ME that runs an algorithm: each thread works through its own list of flows, a chunk
// at a time. To a thread, a piece of a flow or a chain of ICBC is just another flow.

#include "io.uc"
#include "modes.uc"
#include "descriptor.uc"

#define_eval _CHUNK_BLOCKS (_CHUNK / _BLOCK)
#define_eval _CALLS (_CHUNK_BLOCKS * _BUFFERS)
#ifdef _CALLS_OUTSIDE_LOOP
    #define_eval _CALLS (_CALLS + 1)
#endif

#macro _start_thread()
.begin
    .reg _thread _channel
    local_csr_rd[ACTIVE_CTX_STS]
    immed[_thread, 0]
    alu[_thread, _thread, AND, 0xff]            // the ME's number, then three bits of context
    alu_shf[_descriptor, --, B, _thread, <<6]
    alu_shf[_channel, _CHANNEL_MASK, AND, _thread, >>3]
    alu_shf[_descriptor, _descriptor, OR, _channel, <<30]
    #if (_WRITES)
        _start_io(_thread)
    #elif (_READS)
        _point_at_message(1, _thread)
    #elif (HELPER)
        _start_helper()
    #endif
    #if (_MAC)
        _find_message(_mac_at, _thread)
    #endif
    _each_table(_preload_base)
.end
#endm

#macro _run_algorithm()
    _compute()
    _settle()
    _rewind_keys()
#endm

.reg _return
#macro _call(subroutine)
    br[subroutine], defer[1]
    load_addr[_return, back#]
back#:
#endm

// The blocks of a chunk are in different transfer registers, so their I/O is written out for each,
// and they share the algorithm as a subroutine.
#macro _call_algorithm()
    #if (_CALLS == 1)
        _run_algorithm()
    #else
        _call(_algorithm#)
    #endif
#endm

#macro _do_block(n, chunk_done)
    #if (_READS && (n == 0) && !_PREFETCH)
        _request_input()
    #endif
    #if (_READS && (n == 0) && !(_PREFETCH && _LATE_INPUT))
        _await_input()
    #endif
    #if (_MAC && DECRYPT)       // the input is not kept until the end of the block
        _mac_block(n)
    #endif
    _take(n)
    #if ((n == _CHUNK_BLOCKS - 1) && !_LATE_INPUT)
        _input_used()
    #endif
    _call_algorithm()
    #if ((n == 0) && _PREFETCH && _LATE_INPUT)
        _await_input()
    #endif
    #if ((n == 0) && _WRITES)
        _await_output()
    #endif
    _give(n)
    #if (_MAC && !DECRYPT)
        _mac_block(n)
    #endif
    #if (n < _CHUNK_BLOCKS - 1)
        _count_block(n, chunk_done)
    #elif (_LATE_INPUT)
        _input_used()
    #endif
#endm

// The flow may end inside a chunk.
#macro _count_block(n, chunk_done)
    alu[_left, _left, -, _BLOCK]
    #if (_EXACT_TAIL)
        bne[more#]
        _write_bytes(((n + 1) * _BLOCK))        // another thread's output starts right after them
        br[_flow_done#]
    more#:
    #else
        beq[chunk_done]
    #endif
#endm

// Leaves the flags set by the bytes that are left.
#macro _do_chunk(buffer)
    #define_eval _BUFFER buffer
    #define_eval _BLOCK_NUMBER 0
    #repeat (_CHUNK_BLOCKS)
        _do_block(_BLOCK_NUMBER, done#)
        #define_eval _BLOCK_NUMBER (_BLOCK_NUMBER + 1)
    #endloop
done#:
    #if (_WRITES)
        _write_output()
        _advance(_target, _target_run)
    #endif
    alu[--, --, B, _left]
#endm

    _start_thread()
_flow#:
    _read_descriptor()
    _copy_tables()
    #if (_THREAD_KEYS)
        _load_thread_keys()
    #endif
    _rewind_keys()
    _start_flow(_iv)
    #if (_MAC)
        _start_mac()
    #endif
    alu[--, --, B, _left]
    beq[_flow_done#]
_text#:
    _open_flow()
_chunk#:
    _do_chunk(0)
    #if (_BUFFERS == 2)
        beq[_flow_done#]
        _do_chunk(1)
    #endif
    bne[_chunk#]
_flow_done#:
    _finish_flow()
    #if (_MAC)
        _finish_mac()
    #endif
    #if (_MORE_FLOWS)
        alu[--, --, B, _descriptor]
        bne[_flow#]
    #endif
    #if (_WRITES)
        _await_output()
    #endif
    ctx_arb[kill]

#if (_CALLS > 1)
.subroutine
_algorithm#:
    _run_algorithm()
    rtn[_return]
.endsub
#endif

#if (_MODE_GCM || _MODE_POLY1305)
.subroutine
_absorb#:
    _absorb_and_return()
.endsub
#endif
