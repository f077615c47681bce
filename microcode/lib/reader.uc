// The pipeline's reader: it takes a request, reads the chunk from RDRAM, and puts it on the worker's ring.
//
// RDRAM keeps no order, but the workers count on getting their chunks in the order in which they asked.
// So the threads deliver in turn, as they listened in turn.

#include "stage.uc"

.reg _worker_ring
.reg read $_request[2] $$_chunk[_CHUNK_WORDS]
.reg write $_item[(1 + _CHUNK_WORDS)]
.sig _fetched _delivered
.sig volatile _deliver
.set_sig _deliver

#macro _set_up_ring(number, base)
.begin
    .reg _value
    .reg write $_base
    .sig _done
    load_constant(_value, base)
    move($_base, _value)
    cap[write, $_base, SCRATCH_RING_BASE_/**/number], ctx_swap[_done]
.end
#endm

#macro _wake(thread)
    cap[fast_wr, ((thread << 4) | _GO), INTERTHREAD_SIG]
#endm

    _find_next_context()
    br!=ctx[0, serve#]
    _each_ring(_set_up_ring)
    _each_sleeper(_wake)
    local_csr_wr[SAME_ME_SIGNAL, (&_listen << 3)]       // context 0 has the first of both turns
    local_csr_wr[SAME_ME_SIGNAL, (&_deliver << 3)]
serve#:
    _take_item(_READER, $_request, 2, nothing#, finished#)
    dram[read, $$_chunk[0], _address, 0, (_CHUNK / 8)], sig_done[_fetched]
    alu_shf[_worker_ring, --, B, _sender, >>16]
    ctx_arb[_fetched, _deliver]
    move($_item[0], _sender)
    _copy_chunk($_item, 1, $$_chunk, 0)
    scratch[put, $_item[0], _worker_ring, 0, (1 + _CHUNK_WORDS)], sig_done[_delivered]
    _pass_on(_deliver)
    ctx_arb[_delivered]
    #if (!_POLL)
        _signal_sender(_GO)
    #endif
    br[serve#]
nothing#:
    ctx_arb[_deliver]
    _pass_on(_deliver)
    br[serve#]
finished#:
    _pass_on(_listen)
    ctx_arb[kill]
