// The program of every ME that runs an algorithm: each thread works through its own list of flows, a chunk
// at a time. To a thread, a piece of a flow or a chain of ICBC is just another flow.

#include "blocks.uc"
#include "tag.uc"

#macro _start_thread()
.begin
    .reg _thread _channel
    local_csr_rd[ACTIVE_CTX_STS]
    immed[_thread, 0]
    alu[_thread, _thread, AND, 0xff]            // the ME's number, then three bits of context
    alu_shf[_descriptor, --, B, _thread, <<6]
    alu_shf[_channel, _CHANNEL_MASK, AND, _thread, >>3]
    alu_shf[_descriptor, _descriptor, OR, _channel, <<_CHANNEL_SHIFT]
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

    _start_thread()
_flow#:
    _read_descriptor()
    _copy_tables()
    _ready_keys()
    _start_flow(_iv)
    #if (_MAC)
        _start_mac()
    #endif
    alu[--, --, B, _left]
    beq[_flow_done#]
_text#:
    _do_text()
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

#include "subroutines.uc"
