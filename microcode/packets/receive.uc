// Receive: copies each frame from RBUF to its buffer in RDRAM, and posts it to the first stage.
//
// The media interface cuts a frame into pieces of one element, called mpackets, and tells the threads of them
// in the order in which they joined its freelist. Each thread deals with one mpacket. The threads take turns
// twice: to find their mpacket's place, and to agree that all that came before it is stored.

#include "mailbox.uc"
#include "msf.uc"

#define STATUS_EOP 14
#define STATUS_ERROR 13
#define FCS_BYTES 4

.reg volatile @number @length       // of the frame that is coming in, and its bytes so far
.reg volatile @limit                // the first packet for which there may be no slot
.init @limit (MOST_IN_FLIGHT - 8)
.reg volatile join element_done transfer longest
.reg volatile read $status[2]
.reg status number stored length address bytes element descriptor
.sig volatile arrived placing finishing
.sig copied
.set $status[0] $status[1]
.set_sig arrived placing finishing

// What a thread writes to join the freelist: where it wants the status, and with which signal.
#macro prepare_to_join()
.begin
    .reg thread wish
    local_csr_rd[ACTIVE_CTX_STS]
    immed[thread, 0]
    alu[thread, thread, AND, 0xff]
    immed[wish, ((&arrived << 12) | &$status[0])]
    alu_shf[wish, wish, OR, thread, <<4]
    alu_shf[join, MSF_RX_THREAD_FREELIST, OR, wish, <<16]
.end
#endm

// Transmit counts the groups of eight packets that it has begun. Until it moves on, RBUF fills up.
#macro _poll(number)
.begin
    .reg counter limit $groups
    .sig fetched
again#:
    immed32(counter, GROUPS_BEGUN)
    scratch[read, $groups, counter, 0, 1], ctx_swap[fetched]
    alu_shf[limit, --, B, $groups, <<3]
    add(limit, limit, (MOST_IN_FLIGHT - 8))
    alu[--, number, -, limit]
    bpl[again#]
    alu[@limit, --, B, limit]
.end
#endm

    prepare_to_join()
    immed[element_done, MSF_RBUF_ELEMENT_DONE]
    immed32(transfer, MSF_TRANSFER)
    immed[longest, (LONGEST_FRAME + FCS_BYTES)]
    msf[fast_wr, --, join, 0]
    .if (ctx() == 0)
        set_up_msf(MSF_RX_CONTROL)
        _take_first_turn(placing)
        _take_first_turn(finishing)
    .endif

next#:
    ctx_arb[arrived, placing]
    alu[number, --, B, @number]
    alu[--, number, -, @limit]
    bpl[no_slot#]
place#:
    _pass_turn(placing)
    alu[status, --, B, $status[0]]
    msf[fast_wr, --, join, 0]
    alu[stored, --, B, @length]
    ld_field_w_clr[bytes, 0001, status, >>16]
    br_bclr[status, STATUS_EOP, copy#], defer[3]
        alu[length, stored, +, bytes]
        alu[@length, --, B, length]
        alu_shf[element, --, B, status, >>24]
    immed[@length, 0]
    alu[@number, number, +, 1]
copy#:
    alu[--, longest, -, stored]
    blo[too_long#]
    _buffer_of(address, number)
    .begin
        .reg offset fields
        add(offset, stored, HEAD_ROOM)
        alu[bytes, bytes, -, 1]
        alu_shf[bytes, --, B, bytes, >>3]
        alu_shf[fields, transfer, OR, bytes, <<21]
        alu_shf[--, fields, OR, element, <<(5 + log2(STATUS_ELEMENT_BYTES))]
        dram[rbuf_rd, --, address, offset, max_16], indirect_ref, sig_done[copied]
    .end
    ctx_arb[copied, finishing]
free#:
    _pass_turn(finishing)
    br_bclr[status, STATUS_EOP, next#], defer[2]
        alu_shf[element, --, B, element, <<16]
        msf[fast_wr, --, element, element_done]

    br_bset[status, STATUS_ERROR, damaged#]
    alu[--, longest, -, length]
    blo[refuse#]
    alu[length, length, -, FCS_BYTES]
    immed32(descriptor, ((1 << _DESCRIBES) | (HEAD_ROOM << _START_AT)))
    alu_shf[descriptor, descriptor, OR, length, <<_LENGTH_AT]
post#:
    _post(descriptor, number)
    br[next#]

no_slot#:
    _poll(number)
    br[place#]
too_long#:                          // the rest of the frame is not stored
    ctx_arb[finishing], br[free#]
refuse#:
    _count_drop(DROP_TOO_LONG)
    br[dropped#]
damaged#:
    _count_drop(DROP_RECEIVE_ERROR)
dropped#:
    immed32(descriptor, (1 << _DESCRIBES))
    br[post#]
