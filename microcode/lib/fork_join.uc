// Fork-join: each thread of the main ME shares every block with the same thread of the next ME.
// Words go forward in next-neighbour registers, and come back through the reflector.
// Forks and replies alternate, so neither side can overwrite what the other has yet to read.

.reg volatile n$_forked[8]
.reg volatile read $$_reply[4]
.sig volatile _handed_over
.addr $$_reply[0] 12
.addr _handed_over 1
.set n$_forked $$_reply
.set_sig _handed_over

#define FORKED(i) n$_forked[i]
#if (_PARTNER)
    .reg write $_answer[4]
    #define REPLY(i) $_answer[i]
#else
    #define REPLY(i) $$_reply[i]
#endif

// On the main ME: wakes the partner, once FORKED is written.
#macro fork()
    _nops(_NN_LAG)
    local_csr_wr[NEXT_NEIGHBOR_SIGNAL, (0x80 | (&_handed_over << 3))]      // 0x80: this context's number
#endm

// On the main ME: sleeps until REPLY has come.
#macro join()
    #if (_KEYS_IN_FLIGHT)       // one swap serves for the round keys too
        ctx_arb[_handed_over, _keys_arrived]
        #define_eval _KEYS_IN_FLIGHT 0
    #else
        ctx_arb[_handed_over]
    #endif
#endm

// On the partner: sleeps until FORKED has come.
#macro await_fork()
    ctx_arb[_handed_over]
    .io_completed $_answer      // the main ME has had the last reply, or it would not have forked
#endm

// On the partner: sends the first words of REPLY.
#macro reply(count)
    #if (((count) < 1) || ((count) > 4))
        #error "reply: the count must be 1 to 4"
    #else
        cap[write, $_answer[0], prev, $$_reply[0], same, count], sig_remote[_handed_over]
    #endif
#endm
