// A security association is one direction of one tunnel: its SPI, its keys, and the packets that it is for.
// Each has a record in SRAM, which plan/packets/esp/records.py writes. These are its offsets.

#pragma once
#include <stdmac.uc>

#define SA_SELECTORS 0      // the inner source's network and mask, and then the destination's
#define SA_NEXT 16          // the association to try if the source does not match, or 0
#define SA_TUNNEL 20        // the SPI, and the outer source and destination
#define SA_SEQUENCE 32      // outbound, how many numbers are left. Inbound, the three words of the window.
#define SA_KEYS 44          // the salt, where its tables wait to be copied, and those that are read in place

// Sets the Z flag if an address is in the network that words `first` and `first + 1` describe.
#macro in_network(address, words, first)
.begin
    .reg _differs
    alu[_differs, address, XOR, words[first]]
    alu[--, _differs, AND, words[(first + 1)]]
.end
#endm

// association = the record for an SPI or a destination, or 0. This is a binary search of RANGES, whose
// 2^RANGE_BITS entries each hold the lowest key of a range and its record. The first range starts at 0.
#macro find_association(association, key)
.begin
    .reg _place _step $_range[2]
    .sig _fetched
    immed32(association, FIRST_RANGE)
    #if (RANGE_BITS > 0)
        immed32(_place, RANGES)
        immed32(_step, (4 << RANGE_BITS))
        .repeat
            sram[read, $_range[0], _place, _step, 2], ctx_swap[_fetched]
            .if_unsigned (key >= $_range[0])
                alu[_place, _place, +, _step]
                alu[association, --, B, $_range[1]]
            .endif
            alu_shf[_step, --, B, _step, >>1]
        .until (bit(_step, 2))
    #endif
.end
#endm
