// SEAL 3.0, whose offsets into T are used as they are, and whose four words of S come in one read.
//
// The look-ups in T depend on each other, so each must wait three instructions for its pointer. The rotates
// and the steps' other mixing go there. Starting a run is rare, and uses the classic kernel's macros.

#include "../seal.uc"
#include <lib/tuned/local.uc>

require_at_zero(T)
index_mask(offset_mask, 9, 2)

#if ((_TIER_S != _SCRATCH) && (_TIER_S != _SRAM))
    #error "it needs S in scratch or SRAM"
#endif

#define ENTRY *l$index0

// offset = (offset + word) & 0x7fc, and the pointer goes there.
#macro seal_point_further(offset, word)
    alu[offset, offset, +, word]
    alu[offset, offset, AND, offset_mask]
    point_at(offset)
#endm

#define stream_block seal_block
#macro seal_block(block)
.begin
    .reg a b c d p q u v offset spare
    .reg read $mask[4]
    .sig masks_read
    alu[offset, position, AND, 0xff]
    bne[running#], defer[3]
        alu[p, state[0], AND, offset_mask]
        point_at(p)
        alu_shf[offset, --, B, offset, <<2]
    seal_start_run()
    alu[p, state[0], AND, offset_mask]
    point_at(p)
    nop
running#:
    _find_start(spare, S, 0, 127)
    _issue(_TIER_S, read, $mask[0], _START, offset, 4, masks_read)
    rotr(a, state[0], 9)
    alu[b, state[1], +, ENTRY]
    alu[b, b, XOR, a]

    alu[q, b, AND, offset_mask]
    point_at(q)
    rotr(b, b, 9)
    move(u, saved[0])           // blocks take turns with the two saved pairs, so the pairs change places
    move(v, saved[1])
    alu[c, state[2], XOR, ENTRY]
    alu[c, c, +, b]

    seal_point_further(p, c)
    rotr(c, c, 9)
    move(saved[0], saved[2])
    move(saved[1], saved[3])
    alu[d, state[3], +, ENTRY]
    alu[d, d, XOR, c]

    seal_point_further(q, d)
    rotr(d, d, 9)
    move(saved[2], u)
    move(saved[3], v)
    alu[a, a, XOR, ENTRY]
    alu[a, a, +, d]

    seal_point_further(p, a)
    rotr(a, a, 9)
    _nops(2)
    alu[b, b, XOR, ENTRY]

    seal_point_further(q, b)
    rotr(b, b, 9)
    _nops(2)
    alu[c, c, +, ENTRY]

    seal_point_further(p, c)
    ctx_arb[masks_read], defer[2]
        rotr(c, c, 9)
        alu[position, position, +, 4]
    alu[d, d, XOR, ENTRY]

    seal_point_further(q, d)
    rotr(d, d, 9)
    alu[block[0], b, +, $mask[0]]
    alu[block[1], c, XOR, $mask[1]]
    alu[a, a, +, ENTRY]

    alu[block[2], d, +, $mask[2]]
    alu[block[3], a, XOR, $mask[3]]
    alu[state[0], a, +, u]
    alu[state[1], b, +, v]
    alu[state[2], c, XOR, u]
    alu[state[3], d, XOR, v]
.end
#endm
