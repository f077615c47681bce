// What the pipeline's reader and writer share. Their threads take turns to listen to the ME's ring, so
// that one polls its status input, which costs no bus time, while the others sleep or work.

#include "arithmetic.uc"
#include "constants.uc"
#include "rings.uc"

.reg _next_context _sender _address
.reg volatile @_chunks_left
.init @_chunks_left _CHUNKS
.sig volatile _listen
.addr _listen _GO
.set_sig _listen

#macro _find_next_context()
    local_csr_rd[ACTIVE_CTX_STS]
    immed[_next_context, 0]
    alu[_next_context, _next_context, AND, 7]
    alu[_next_context, _next_context, +, 1]
    br!=byte[_next_context, 0, _THREADS, found#]
    immed[_next_context, 0]
found#:
#endm

#macro _pass_on(signal)
.begin
    .reg _message
    alu[_message, _next_context, OR, (&signal << 3)]
    local_csr_wr[SAME_ME_SIGNAL, _message]
.end
#endm

// The report counts the time in a macro named _poll as waiting.
#macro _poll(ring, finished)
again#:
    br_!inp_state[SCR_RING/**/ring/**/_STATUS, not_empty#]
    alu[--, --, B, @_chunks_left]
    beq[finished]
    ctx_arb[voluntary], br[again#]
not_empty#:
#endm

// Takes the next item, and sets _sender and _address from it. The status input lags, so the ring may
// prove to be empty after all.
#macro _take_item(ring, item, words, empty, finished)
.begin
    .reg _ring
    .sig _got
    ctx_arb[_listen]
    _poll(ring, finished)
    immed[_ring, (4 * ring)]
    scratch[get, item[0], _ring, 0, words], sig_done[_got]
    _pass_on(_listen)
    ctx_arb[_got]
    move(_sender, item[0])
    beq[empty]
    move(_address, item[1])
    alu[@_chunks_left, @_chunks_left, -, 1]
.end
#endm

#macro _copy_chunk(to, to_first, from, from_first)
    #define_eval _WORD 0
    #repeat (_CHUNK_WORDS)
        move(to[(to_first + _WORD)], from[(from_first + _WORD)])
        #define_eval _WORD (_WORD + 1)
    #endloop
#endm

#macro _signal_sender(signal)
.begin
    .reg _thread
    ld_field_w_clr[_thread, 0011, _sender]
    alu[--, _thread, +, (signal - _GO)]
    cap[fast_wr, ALU, INTERTHREAD_SIG]
.end
#endm
