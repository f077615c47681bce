// How a packet gets from one stage to the next. docs/forward.md has the whole picture.
//
// Packets are numbered as they arrive. Packet n has slot n mod SLOTS: a buffer in RDRAM, and a word of
// scratch, its mailbox, before each stage. A mailbox holds one of three things:
//
//   nothing         0
//   a sleeper       the thread that came too early, and its signal, as INTERTHREAD_SIG takes them
//   a descriptor    1 in bit 31, where the frame starts in its buffer in 30:22, its length in 21:8, and its
//                   port in 7:0. A packet that has been dropped has no length.
//
// Both sides swap their word in, so whichever comes second sees the other's, and nobody has to poll.

#pragma once
#include <stdmac.uc>

#define _DESCRIBES 31
#define _START_AT 22
#define _LENGTH_AT 8
#define_eval _SLOT_BITS log2(SLOTS)

// A buffer is 127 blocks of 128 bytes. That is a prime, so consecutive packets use every channel and bank.
#macro _buffer_of(buffer, number)
.begin
    .reg _times_128 _times_1 _base
    alu_shf[_times_128, --, B, number, <<(32 - _SLOT_BITS)]
    alu_shf[_times_1, --, B, _times_128, >>(32 - _SLOT_BITS - 7)]
    alu_shf[_times_128, --, B, _times_1, <<7]
    alu[buffer, _times_128, -, _times_1]
    #if (BUFFERS != 0)
        immed32(_base, BUFFERS)
        alu[buffer, buffer, +, _base]
    #endif
.end
#endm

// The mailbox's offset in its ring.
#macro _box_of(box, number)
    alu_shf[box, --, B, number, <<(32 - _SLOT_BITS)]
    alu_shf[box, --, B, box, >>(32 - _SLOT_BITS - 2)]
#endm

#macro _start_of(start, descriptor)
    alu_shf[start, --, B, descriptor, <<1]
    alu_shf[start, --, B, start, >>(_START_AT + 1)]
#endm

// The flags then say whether the packet has been dropped.
#macro _length_of(length, descriptor)
    alu_shf[length, --, B, descriptor, <<(32 - _START_AT)]
    alu_shf[length, --, B, length, >>(32 - _START_AT + _LENGTH_AT)]
#endm

// Leaves a descriptor in the next stage's mailbox, and wakes the thread that waits there, if one does.
#macro _post(descriptor, number)
.begin
    .reg _ring _box $_word
    .sig _swapped
    move($_word, descriptor)
    _box_of(_box, number)
    immed32(_ring, OUTBOX)
    scratch[swap, $_word, _ring, _box], sig_done[_swapped]
    ctx_arb[_swapped]
    alu[--, --, B, $_word]
    beq[posted#]
    alu[--, --, B, $_word]
    cap[fast_wr, ALU, INTERTHREAD_SIG]
posted#:
.end
#endm

// Takes a descriptor from this stage's mailbox, sleeping until it is there, and leaves the box empty.
#macro _collect(descriptor, number)
.begin
    .reg _ring _box _thread $_word
    .sig _swapped _emptied _posted
    local_csr_rd[ACTIVE_CTX_STS]
    immed[_thread, 0]
    alu[_thread, _thread, AND, 0xff]
    alu_shf[$_word, (&_posted), OR, _thread, <<4]
    _box_of(_box, number)
    immed32(_ring, INBOX)
    scratch[swap, $_word, _ring, _box], sig_done[_swapped]
    ctx_arb[_swapped]
    immed[$_word, 0]
    alu[descriptor, --, B, $_word]
    bmi[found#]
    .set_sig _posted
    ctx_arb[_posted]
    scratch[swap, $_word, _ring, _box], sig_done[_swapped]
    ctx_arb[_swapped]
    br[collected#], defer[1]
        alu[descriptor, --, B, $_word]
found#:
    scratch[write, $_word, _ring, _box, 1], ctx_swap[_emptied]
collected#:
.end
#endm

// A reason is the offset of its counter.
#macro _count_drop(reason)
.begin
    .reg _counters _reason
    immed32(_counters, DROP_COUNTERS)
    move(_reason, reason)
    scratch[incr, --, _counters, _reason]
.end
#endm

// The eight threads of an ME keep packets in order by handing a signal round: whoever has it has the turn.
#macro _take_first_turn(turn)
    local_csr_wr[SAME_ME_SIGNAL, (&turn << 3)]
#endm

#macro _pass_turn(turn)
    local_csr_wr[SAME_ME_SIGNAL, (0x80 | (&turn << 3))]
#endm
