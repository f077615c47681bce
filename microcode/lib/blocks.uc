// The loop that takes a text through an algorithm and its mode, a chunk at a time. flow.uc runs it for each
// flow, and the ESP gateway for each packet. Both put subroutines.uc after their code.

#include "io.uc"
#include "modes.uc"
#include "descriptor.uc"

#define_eval _CHUNK_BLOCKS (_CHUNK / _BLOCK)
#define_eval _CALLS (_CHUNK_BLOCKS * _BUFFERS)
#ifdef _CALLS_OUTSIDE_LOOP
    #define_eval _CALLS (_CALLS + 1)
#endif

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

#macro _ready_keys()
    #if (_THREAD_KEYS)
        _load_thread_keys()
    #endif
    _rewind_keys()
#endm

// Takes _left bytes, which is not 0, from _source to _target.
#macro _do_text()
    _open_flow()
chunk#:
    _do_chunk(0)
    #if (_BUFFERS == 2)
        beq[done#]
        _do_chunk(1)
    #endif
    bne[chunk#]
done#:
#endm
