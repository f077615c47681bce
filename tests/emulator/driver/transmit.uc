; The matching transmit driver. It polls ring 0, and keeps at most 96 elements ahead of TX_SEQUENCE.
#define TX_SEQUENCE_0 0x60
#define TBUF_CONTROL  0x1800
#define TBUF          0x2000

.reg zero filled buffer left control bytes word element $sequence $descriptor[2] $control[2]
.sig sig_msf sig_copy sig_ring

    immed[zero, 0]
flush#:
    msf[read, $sequence, zero, TX_SEQUENCE_0, 1], ctx_swap[sig_msf]
    br_bclr[$sequence, 31, flush#]
    ld_field_w_clr[filled, 0001, $sequence]

next_frame#:
    scratch[get, $descriptor[0], zero, 0, 2], ctx_swap[sig_ring]
    br_bclr[$descriptor[0], 31, next_frame#]
    ld_field_w_clr[buffer, 0111, $descriptor[0]]
    ld_field_w_clr[left, 0011, $descriptor[1]]
    alu_shf[control, --, B, $descriptor[1], >>16]
    alu_shf[control, control, OR, 1, <<9]       ; SOP

next_element#:
    msf[read, $sequence, zero, TX_SEQUENCE_0, 1], ctx_swap[sig_msf]
    alu[word, filled, -, $sequence]
    alu[word, word, AND, 0xff]
    alu[--, word, -, 96]
    bge[next_element#]

    immed[bytes, 64]
    .if (left <= 64)
        alu[bytes, --, B, left]
        alu_shf[control, control, OR, 1, <<8]   ; EOP
    .endif
    alu_shf[$control[0], control, OR, bytes, <<24]
    immed[$control[1], 0]
    alu[element, filled, AND, 0x7f]
    immed[word, TBUF]
    alu_shf[word, word, OR, element, <<6]
    alu_shf[word, 0x10, OR, word, <<5]
    alu_shf[--, word, OR, 0x17, <<21]
    dram[tbuf_wr, --, buffer, 0, 8], indirect_ref, sig_done[sig_copy]
    ctx_arb[sig_copy]
    immed[word, TBUF_CONTROL]
    alu_shf[word, word, OR, element, <<3]
    alu_shf[--, --, B, 0x11, <<21]
    msf[write, $control[0], word, 0, max_2], indirect_ref, ctx_swap[sig_msf]

    alu[filled, filled, +, 1]
    alu[buffer, buffer, +, 64]
    alu[control, control, AND, 0xff]
    alu[left, left, -, bytes]
    bne[next_element#]
    cap[fast_wr, 0, xscale_int_b]
    br[next_frame#]
