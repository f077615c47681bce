// A barrier for every thread on the chip.
//
// On each ME a signal passes down from the last thread to thread 0. That one meets the other MEs, and
// then wakes its own threads. So only one thread an ME uses the bus, and the rest sleep.
// The caller declares _last_context, the highest in use on this ME, and the signals _gathered and _released.

#define_eval _CONTEXT_STEP (8 / _CONTEXTS)     // with four contexts, they are numbered 0, 2, 4 and 6

#macro _gather(context, wait)
.begin
    .reg _message
    alu[--, context, -, _last_context]
    beq[pass_on#]
    ctx_arb[_gathered]
pass_on#:
    alu[_message, context, -, _CONTEXT_STEP]
    bmi[leader#]
    alu[_message, _message, OR, (&_gathered << 3)]
    local_csr_wr[SAME_ME_SIGNAL, _message]
    br[wait]
leader#:
.end
#endm

// In software, each ME adds one to a counter and reads it until all have. It is never reset, so barrier
// number n waits for n times the MEs.
#macro _meet_in_software(number)
.begin
    .reg _counter
    .reg read $_count
    load_constant(_counter, _COUNTER_AT)
    #if (_COUNTER_TIER == _SCRATCH)
        scratch[incr, --, _counter, 0]
    #else
        sram[incr, --, _counter, 0]
    #endif
poll#:
    _transfer(_COUNTER_TIER, read, $_count, _counter, 0, 1)
    alu[--, $_count, -, (number * _SETUP_MES)]
    blt[poll#]
.end
#endm

#macro _meet_in_hardware()
.begin
    .reg write $_request
    .sig volatile _all_there
    .sig _sent
    immed[$_request, ((_SETUP_MES << 4) | &_all_there)]
    cap[write, $_request, BARRIER], sig_done[_sent]
    .set_sig _all_there
    ctx_arb[_sent, _all_there]
.end
#endm

#macro _release()
.begin
    .reg _context _message
    immed[_context, 0]
next#:
    alu[_message, _context, OR, (&_released << 3)]
    local_csr_wr[SAME_ME_SIGNAL, _message]
    alu[--, _context, -, _last_context]
    bne[next#], defer[1]
    alu[_context, _context, +, _CONTEXT_STEP]
.end
#endm

// Thread 0 comes out when every thread on the chip has come in. The others go to the label `wait`.
#macro _arrive(number, wait)
.begin
    .reg _context
    .set_sig _gathered _released
    local_csr_rd[ACTIVE_CTX_STS]
    immed[_context, 0]
    alu[_context, _context, AND, 7]
    _gather(_context, wait)
    #if ((_SETUP_MES > 1) && _HARDWARE_BARRIER)
        _meet_in_hardware()
    #elif (_SETUP_MES > 1)
        _meet_in_software(number)
    #endif
.end
#endm
