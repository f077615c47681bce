// A hash in HMAC. The host has padded the message as if it came after the keyed block.

#define _BLOCK_WORD(i) MESSAGE(i)

#macro _begin_hash()
    hash_start(_state)
    _settle()
#endm

#macro _point_at_block()
#endm

#macro _compress()
    _call_algorithm()
#endm

#include "hmac.uc"

#ifdef _OWN_TAKE
    // A tuned kernel takes its blocks only from the transfer registers. So the inner digest goes to RDRAM,
    // into a block that the host has padded just after the message, and the loop runs once more.
    .reg _outer

    #macro _start_flow(iv)
        _start_keyed(0)
        immed[_outer, 0]
    #endm

    #macro _finish_flow()
        br_bset[_outer, 0, done#]
        _write_digest(_source, 0x80000000)
        _start_keyed(1)
        immed[_outer, 1]
        immed[_left, _BLOCK]
        br[_text#]
    done#:
        _write_digest(_target, 0)
    #endm
#else
    #define _CALLS_OUTSIDE_LOOP

    #macro _start_flow(iv)
        _start_keyed(0)
    #endm

    #macro _finish_flow()
        _hash_inner_digest()
        _write_digest(_target, 0)
    #endm
#endif
