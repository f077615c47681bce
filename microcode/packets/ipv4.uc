// The IPv4 header of an Ethernet frame: finding it, checking it as a router does (RFC 1812, 5.2.2), and
// lowering its TTL. plan/packets/ipv4.py says the same in Python.
//
//   header[0]   version (4 bits), header length in words (4), type of service (8), total length (16)
//   header[1]   identification and fragments
//   header[2]   TTL (8), protocol (8), checksum (16)
//   header[3]   source address
//   header[4]   destination address

#pragma once
#include "stage.uc"

#define _TYPE_IPV4 0x0800
#define _TYPE_VLAN 0x8100
#define _TYPE_PROVIDER_VLAN 0x88a8
#define ETHERNET_BYTES 14
#define IPV4_BYTES 20

// Sets `offset` to the header's place in the frame, `total` to the packet's length, and the array `header` to
// its first five words. If the frame fails a check, sets `reason` and goes to `bad`. `frame` is an address in
// RDRAM, and a multiple of 8.
#macro read_ipv4(header, offset, total, frame, length, reason, bad)
.begin
    .reg _left _place
    _find_header(header, offset, frame, length, reason, bad)
    alu[_left, length, -, offset]
    alu[_place, frame, +, offset]
    check_ipv4(header, total, _left, _place, reason, bad)
.end
#endm

// The same checks, of a header that is already in `header`. It came from the even `address` in RDRAM, where
// `room` bytes are the packet's at most.
#macro check_ipv4(header, total, room, address, reason, bad)
.begin
    .reg _header_bytes
    alu[--, room, -, IPV4_BYTES]
    drop_if(blt, DROP_TRUNCATED, reason, bad)
    alu_shf[_header_bytes, 0x3c, AND, header[0], >>22]
    alu_shf[total, --, B, header[0], >>28]
    alu[--, total, -, 4]
    drop_if(bne, DROP_BAD_HEADER, reason, bad)
    alu[--, _header_bytes, -, IPV4_BYTES]
    drop_if(blo, DROP_BAD_HEADER, reason, bad)
    ld_field_w_clr[total, 0011, header[0]]
    alu[--, total, -, _header_bytes]
    drop_if(blo, DROP_BAD_HEADER, reason, bad)
    alu[--, room, -, total]
    drop_if(blo, DROP_TRUNCATED, reason, bad)
    _check_sum(header, _header_bytes, address)
    drop_if(bne, DROP_BAD_CHECKSUM, reason, bad)
.end
#endm

// The type field is in bytes 12 and 13, and each VLAN tag puts it 4 bytes later. One read covers the type and
// the header for no tag or one, and after two the search goes on 8 bytes further.
#macro _find_header(header, offset, frame, length, reason, bad)
.begin
    .reg _window $$_words[8]
    .sig _fetched
    alu[_window, frame, +, 8]
    immed[offset, ETHERNET_BYTES]
again#:
    dram[read, $$_words[0], _window, 0, 4], sig_done[_fetched]
    ctx_arb[_fetched]
    _branch_on_type($$_words[1], untagged#, offset, length, reason, bad)
    _branch_on_type($$_words[2], tagged#, offset, length, reason, bad)
    alu[_window, _window, +, 8]
    br[again#]
tagged#:
    _align_header(header, $$_words, 2)
    br[found#]
untagged#:
    _align_header(header, $$_words, 1)
found#:
.end
#endm

// Goes to `ipv4`, or to `bad`, or steps over a tag.
#macro _branch_on_type(word, ipv4, offset, length, reason, bad)
.begin
    .reg _type
    alu[--, length, -, offset]
    drop_if(blo, DROP_TRUNCATED, reason, bad)
    alu_shf[_type, --, B, word, >>16]
    alu_op(--, _type, -, _TYPE_IPV4)
    beq[ipv4]
    alu_op(--, _type, -, _TYPE_VLAN)
    beq[tag#]
    alu_op(--, _type, -, _TYPE_PROVIDER_VLAN)
    drop_if(bne, DROP_NOT_IPV4, reason, bad)
tag#:
    alu[offset, offset, +, 4]
.end
#endm

// The header starts in the middle of the word that holds the type.
#macro _align_header(header, words, first)
    #for _WORD [0, 1, 2, 3, 4]
        alu[header[_WORD], --, B, words[(first + _WORD)]]
        dbl_shf[header[_WORD], header[_WORD], words[(first + _WORD + 1)], >>16]
    #endloop
#endm

// Sets the Z flag if the header, with its options, sums to all ones.
#macro _check_sum(header, header_bytes, address)
.begin
    .reg _sum
    _add_words(_sum, header)
    alu[--, header_bytes, -, IPV4_BYTES]
    beq[summed#]
    _add_options(_sum, header_bytes, address)
summed#:
    _fold(_sum)
    alu[_sum, _sum, +, 1]
    alu_shf[--, --, B, _sum, <<16]
.end
#endm

// In ones' complement, a carry out of the top is added in at the bottom.
#macro _add_words(sum, header)
    alu[sum, --, B, header[0]]
    alu[sum, sum, +, header[1]]
    alu[sum, sum, +carry, header[2]]
    alu[sum, sum, +carry, header[3]]
    alu[sum, sum, +carry, header[4]]
    alu[sum, sum, +carry, 0]
#endm

// Adds the halves of such a sum, which leaves it in 16 bits.
#macro _fold(sum)
.begin
    .reg _swapped
    alu_shf[_swapped, --, B, sum, <<rot16]
    alu[sum, sum, +, _swapped]
    alu_shf[sum, --, B, sum, >>16]
.end
#endm

// Fills in the checksum of a header that has no options.
#macro set_checksum(header)
.begin
    .reg _sum
    alu_shf[header[2], --, B, header[2], >>16]
    alu_shf[header[2], --, B, header[2], <<16]
    _add_words(_sum, header)
    _fold(_sum)
    alu[_sum, --, ~B, _sum]
    ld_field[header[2], 0011, _sum]
.end
#endm

// Options are rare, so they are read a word at a time. Each may start in the middle of a word.
#macro _add_options(sum, header_bytes, address)
.begin
    .reg _address _end _aligned _option _next $$_words[4]
    .sig _fetched
    alu[_address, --, B, address]
    alu[_end, _address, +, header_bytes]
    alu[_address, _address, +, IPV4_BYTES]
    .repeat
        alu[_aligned, _address, AND~, 7]
        dram[read, $$_words[0], _aligned, 0, 2], sig_done[_fetched]
        ctx_arb[_fetched]
        .if (bit(_address, 2))
            alu[_option, --, B, $$_words[1]]
            alu[_next, --, B, $$_words[2]]
        .else
            alu[_option, --, B, $$_words[0]]
            alu[_next, --, B, $$_words[1]]
        .endif
        .if (bit(_address, 1))
            dbl_shf[_option, _option, _next, >>16]
        .endif
        alu[sum, sum, +, _option]
        alu[sum, sum, +carry, 0]
        alu[_address, _address, +, 4]
    .until (_address == _end)
.end
#endm

// Takes one from the TTL in header[2], and mends the checksum without summing again (RFC 1624). A packet
// whose TTL would reach 0 goes to `bad`.
#macro lower_ttl(word, reason, bad)
.begin
    .reg _sum _carry
    alu_shf[--, --, B, word, >>25]
    drop_if(beq, DROP_TTL_EXPIRED, reason, bad)
    alu[_sum, --, ~B, word]
    immed[_carry, 0xfeff]                   // -0x100 in ones' complement
    alu[_sum, _carry, +16, _sum]
    alu_shf[_carry, --, B, _sum, >>16]
    alu[_sum, _carry, +16, _sum]
    alu[_sum, --, ~B, _sum]
    ld_field[word, 0011, _sum]
    alu_op(word, word, -, (1 << 24))
.end
#endm

// RDRAM is written in aligned units of 8 bytes, and the header starts 2 or 6 bytes into one. Only the units
// that hold the TTL and the checksum go back.
#macro write_ttl(header, frame, offset)
.begin
    .reg _address _word $$_words[4]
    .sig _written
    alu[_address, frame, +, offset]
    #for _WORD [0, 1, 2, 3]
        alu[_word, --, B, header[_WORD]]
        dbl_shf[$$_words[_WORD], _word, header[(_WORD + 1)], >>16]
    #endloop
    .if (bit(_address, 2))
        dram[write, $$_words[0], _address, 2, 2], sig_done[_written]
    .else
        dram[write, $$_words[1], _address, 6, 1], sig_done[_written]
    .endif
    ctx_arb[_written]
.end
#endm
