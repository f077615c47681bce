// Transmit: takes the packets in the order in which they arrived, and copies them from RDRAM to TBUF.
//
// Each thread deals with one mpacket, which is as much of a frame as fits in a TBUF element. The threads take
// turns to claim the next one, and then copy them side by side: the hardware sends elements in order.

#include "mailbox.uc"
#include "msf.uc"

#define CONTROL_SOP 9
#define CONTROL_EOP 8
#define SHARED_POINTER 0x1ff00      // for CTX_ENABLES: eight threads, with one *l$index0 between them

.local_mem group LM 32 32           // a copy of eight mailboxes, so that one read serves eight packets
.reg volatile @number               // of the next packet
.reg volatile @address @left @port  // of what remains of this one
.reg volatile @element @sent        // how many elements have been claimed, and sent when last we looked
.reg volatile transfer control_words
.reg volatile write $nothing[8] $control[2]
.reg number descriptor address left bytes control element offset
.sig volatile claiming validated
.sig copied
.set_sig claiming

// Empties the mailboxes of the group before, which lets receive use eight more slots, and copies this one's.
// Their buffers are not reused for far longer than the last eight mpackets can take.
#macro begin_group(number)
.begin
    .reg ring box before counter $boxes[8]
    .sig emptied fetched
    immed32(ring, INBOX)
    _box_of(box, number)
    scratch[read, $boxes[0], ring, box, 8], sig_done[fetched]
    alu[before, number, -, 8]
    _box_of(box, before)
    scratch[write, $nothing[0], ring, box, 8], sig_done[emptied]
    immed32(counter, GROUPS_BEGUN)
    scratch[incr, --, counter, 0]
    local_csr_wr[ACTIVE_LM_ADDR_0, group]
    ctx_arb[fetched, emptied]
    #for WORD [0, 1, 2, 3, 4, 5, 6, 7]
        alu[*l$index0[WORD], --, B, $boxes[WORD]]
    #endloop
.end
#endm

// Waits until the hardware has sent what was in this element before. It counts modulo 256.
#macro _poll(element)
.begin
    .reg counter ahead $count
    .sig fetched
again#:
    immed[counter, MSF_TX_SEQUENCE]
    msf[read, $count, counter, 0, 1], ctx_swap[fetched]
    alu[ahead, element, -, $count]
    alu[--, ahead, AND, (256 - ELEMENTS)]
    bne[again#]
    alu[@sent, --, B, $count]
.end
#endm

    immed32(transfer, MSF_TRANSFER)
    immed[control_words, MSF_TBUF_CONTROL]
    #for WORD [0, 1, 2, 3, 4, 5, 6, 7]
        immed[$nothing[WORD], 0]
    #endloop
    immed[$control[1], 0]
    .if (ctx() == 0)
        immed32(control, SHARED_POINTER)
        local_csr_wr[CTX_ENABLES, control]
        set_up_msf(MSF_TX_CONTROL)
        _take_first_turn(claiming)
    .endif
    ctx_arb[claiming]

claim#:
    alu[left, --, B, @left]
    bne[go_on#]
    alu[number, --, B, @number]
    alu[--, number, AND, 7]
    beq[new_group#]
take#:
    alu[descriptor, --, B, *l$index0++]
    bpl[not_ready#]
ready#:
    _pass_turn(claiming)
    alu[@number, number, +, 1]
    _length_of(left, descriptor)
    beq[dropped#]
    _buffer_of(address, number)
    _start_of(offset, descriptor)
    alu[address, address, +, offset]
    alu[control, descriptor, AND, 0xff]
    alu[@port, --, B, control]
    alu_shf[control, control, OR, 1, <<CONTROL_SOP]

    // RDRAM gives whole 8-byte units, so the frame may start at an offset in its element.
measure#:
    alu[offset, address, AND, 7]
    alu[bytes, ELEMENT_BYTES, -, offset]
    alu[--, bytes, -, left]
    blo[more_to_come#]
    alu[bytes, --, B, left]
    immed[@left, 0]
    alu_shf[control, control, OR, 1, <<CONTROL_EOP]
copy#:
    alu[element, --, B, @element]
    alu[@element, element, +, 1]
    .begin
        .reg ahead
        alu[ahead, element, -, @sent]
        alu[--, ahead, AND, (256 - ELEMENTS)]
        bne[tbuf_full#]
    .end
fill#:
    .begin
        .reg units fields
        alu[element, element, AND, (ELEMENTS - 1)]
        alu[address, address, AND~, 7]
        alu[units, bytes, +, offset]
        alu[units, units, -, 1]
        alu_shf[units, --, B, units, >>3]
        alu_shf[fields, transfer, OR, units, <<21]
        alu_shf[--, fields, OR, element, <<(5 + log2(ELEMENT_BYTES))]
        dram[tbuf_wr, --, address, 0, max_16], indirect_ref, sig_done[copied]
    .end
    ctx_arb[copied], defer[2]
        alu_shf[control, control, OR, offset, <<13]
        alu_shf[$control[0], control, OR, bytes, <<24]
    alu_shf[element, --, B, element, <<3]
    msf[write, $control[0], control_words, element, 2], sig_done[validated]
    ctx_arb[validated, claiming], br[claim#]

go_on#:
    _pass_turn(claiming)
    br[measure#], defer[2]
        alu[address, --, B, @address]
        alu[control, --, B, @port]

    // All but a frame's last mpacket must be a multiple of 16 bytes.
more_to_come#:
    alu[bytes, bytes, AND~, 15]
    br[copy#], defer[2]
        alu[@left, left, -, bytes]
        alu[@address, address, +, bytes]

new_group#:
    begin_group(number)
    br[take#]
not_ready#:
    _collect(descriptor, number)
    br[ready#]
dropped#:
    ctx_arb[claiming], br[claim#]
tbuf_full#:
    _poll(element)
    br[fill#]
