; A receive driver as one is written for the real chip: one thread, which never ends. It copies each frame to
; RDRAM, puts a descriptor on scratch ring 0, and interrupts the XScale core. It halts on a status that is wrong.
#define RX_THREAD_FREELIST_0 0x30
#define RBUF_ELEMENT_DONE    0x44
#define RBUF                 0x2000
#ifdef POS_PHY
    #define BAD_BITS 0x1b00
#else
    #define BAD_BITS 0x1a00
#endif

.reg zero bad enrol buffer start length element bytes word $status[2] $descriptor[2] $ring
.sig sig_status sig_copy sig_ring

    immed[zero, 0]
    immed[bad, BAD_BITS]
    immed[start, 0]
    immed[$ring, 0]
    cap[write, $ring, SCRATCH_RING_BASE_0], ctx_swap[sig_ring]
    .set $status[0] $status[1]
    .set_sig sig_status
    immed[enrol, ((&sig_status << 12) | &$status[0]), <<16]

next_frame#:
    br_inp_state[SCR_Ring0_Status, next_frame#]
    alu[buffer, --, B, start]
    immed[length, 0]
next_element#:
    msf[fast_wr, --, enrol, RX_THREAD_FREELIST_0]
    ctx_arb[sig_status]
    alu[--, bad, AND, $status[0]]
    bne[wrong#]
    .if (length == 0)
        br_bclr[$status[0], 15, wrong#]
    .endif
    alu_shf[element, 0x7f, AND, $status[0], >>24]
    ld_field_w_clr[bytes, 0001, $status[0], >>16]
    alu[length, length, +, bytes]

    alu[bytes, bytes, -, 1]
    alu_shf[bytes, 0x10, OR, bytes, >>3]
    immed[word, RBUF]
    alu_shf[word, word, OR, element, <<6]
    alu_shf[word, 0x10, OR, word, <<5]
    alu_shf[--, word, OR, bytes, <<21]
    dram[rbuf_rd, --, buffer, 0, 8], indirect_ref, sig_done[sig_copy]
    ctx_arb[sig_copy]
    alu_shf[element, --, B, element, <<16]
    msf[fast_wr, --, element, RBUF_ELEMENT_DONE]
    alu[buffer, buffer, +, 64]
    br_bclr[$status[0], 14, next_element#]

    alu[length, length, -, 4]                   ; the FCS
    alu_shf[$descriptor[0], start, OR, 1, <<31]
    ld_field[length, 0100, $status[0], <<16]    ; the port
    alu[$descriptor[1], --, B, length]
    scratch[put, $descriptor[0], zero, 0, 2], ctx_swap[sig_ring]
    cap[fast_wr, 0, xscale_int_a]
    alu[start, --, B, buffer]
    br[next_frame#]

wrong#:
    halt
