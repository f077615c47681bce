// Helper mode: a thread of the upstream ME prepares a stream of words for the same thread of the main ME.
//
// The thread's 16 next-neighbour registers are two halves, so the helper fills one while the main ME
// uses the other. Each half has a signal, which means "full" to the main ME and "empty" to the helper.

.reg volatile n$_prepared[16]
.sig volatile _half0 _half1
.addr _half0 2
.addr _half1 3
.set n$_prepared
.set_sig _half0 _half1

#define_eval _PASSED 0          // words so far, modulo 16

// On the helper: appends a word to the stream.
#macro helper_put(source)
    _before_word()
    move(n$_prepared[_PASSED], source)
    _after_word(NEXT_NEIGHBOR_SIGNAL, _NN_LAG)
#endm

// On the main ME: dest = source op (the next word of the stream).
#macro helper_alu(dest, source, op)
    _before_word()
    alu[dest, source, op, n$_prepared[_PASSED]]
    _after_word(PREV_NEIGHBOR_SIGNAL, 0)
#endm

#macro _before_word()
    #define_eval _HALF (_PASSED / 8)
    #if (_PASSED % 8 == 0)
        ctx_arb[_half/**/_HALF]
    #endif
#endm

#macro _after_word(neighbour, lag)
    #define_eval _PASSED ((_PASSED + 1) % 16)
    #if (_PASSED % 8 == 0)
        _nops(lag)
        _hand_over(neighbour, _half/**/_HALF)
    #endif
#endm

#macro _hand_over(neighbour, signal)
    local_csr_wr[neighbour, (0x80 | (&signal << 3))]       // 0x80: this context's number
#endm

// On the main ME: both halves start empty.
#macro _start_helper()
    _hand_over(PREV_NEIGHBOR_SIGNAL, _half0)
    _hand_over(PREV_NEIGHBOR_SIGNAL, _half1)
#endm

#macro _check_words_passed()
    #if (_PASSED)
        #error "the helper must pass a multiple of 16 words for each block, and the main ME use them all"
    #endif
#endm
