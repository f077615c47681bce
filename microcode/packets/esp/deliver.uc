// Inbound, after the workers: the anti-replay window, and then the checks on what has been decrypted.
//
// Packets meet the window one at a time, in the order in which they arrived, however the workers finished. So
// of two copies the first is delivered, and no packet is late because a thread was.

#include "packet.uc"
#include "associations.uc"

#define WINDOW 64

.reg buffer start text_bytes text room total header[5] reason
.reg association sequence

// The window is the highest number accepted, `top`, and a bit for it and each of the 63 below: from the top
// bit of `newer` to the bottom bit of `older`. A bit is set if that number has been seen.
#macro check_window(refused)
.begin
    .reg top newer older distance place $window[3]
    .sig moved
    sram[read, $window[0], association, SA_SEQUENCE, 3], ctx_swap[moved]
    alu[top, --, B, $window[0]]
    alu[newer, --, B, $window[1]]
    alu[older, --, B, $window[2]]
    .if_unsigned (sequence > top)
        alu[distance, sequence, -, top]
        slide(newer, older, distance)
        alu[top, --, B, sequence]
    .endif
    alu[distance, top, -, sequence]
    alu[--, distance, -, WINDOW]
    drop_if(bhs, DROP_TOO_OLD, reason, refused)
    alu[place, 63, -, distance]
    .if (distance < 32)
        mark(newer, place, refused)
    .else
        mark(older, place, refused)
    .endif
    alu[$window[0], --, B, top]
    alu[$window[1], --, B, newer]
    alu[$window[2], --, B, older]
    sram[write, $window[0], association, SA_SEQUENCE, 3], ctx_swap[moved]
.end
#endm

#macro slide(newer, older, distance)
    .if_unsigned (distance >= WINDOW)
        immed[newer, 0]
        immed[older, 0]
    .elif (distance >= 32)
        alu[older, --, B, newer]
        immed[newer, 0]
    .endif
    alu[--, distance, OR, 0]                    // the A operand's low five bits set the next instruction's shift
    dbl_shf[older, newer, older, >>indirect]
    alu[--, distance, OR, 0]
    alu_shf[newer, --, B, newer, >>indirect]
#endm

#macro mark(word, place, refused)
    alu[--, place, OR, 0]
    alu_shf[--, word, AND, 1, <<indirect]
    drop_if(bne, DROP_REPLAYED, reason, refused)
    alu[--, place, OR, 0]
    alu_shf[word, word, OR, 1, <<indirect]
#endm

// Checks the end of the text, and sets `room` to the bytes before its padding.
#macro check_trailer(bad)
.begin
    .reg place last padding next $$unit[2]
    alu[place, text, +, text_bytes]
    alu[place, place, -, 4]
    read_unit($$unit, place)
    pick_word(last, $$unit, place)
    alu[next, last, AND, 0xff]
    alu_shf[padding, 0xff, AND, last, >>8]
    alu[room, text_bytes, -, TRAILER_BYTES]
    alu[room, room, -, padding]
    drop_if(blt, DROP_BAD_PADDING, reason, bad)
    check_padding(padding, last, $$unit, place, bad)
    alu[--, next, -, NEXT_DUMMY]
    drop_if(beq, DROP_DUMMY, reason, bad)
    alu[--, next, -, NEXT_IPV4]
    drop_if(bne, DROP_BAD_NEXT_HEADER, reason, bad)
.end
#endm

// Padding counts up to its own length. It is read backwards, four bytes at a time from the halves of two words.
#macro check_padding(left, later, unit, place, bad)
.begin
    .reg expected earlier differs excess
    spread(expected, left)
    sub(expected, expected, 0x03020100)
    .while (left > 0)
        alu[place, place, -, 4]
        .if (bit(place, 2))
            read_unit(unit, place)
        .endif
        pick_word(earlier, unit, place)
        dbl_shf[differs, earlier, later, >>16]
        alu[differs, differs, XOR, expected]
        .if (left < 4)                          // the upper bytes are the inner packet's
            alu[excess, 4, -, left]
            alu_shf[excess, --, B, excess, <<3]
            shf_left(differs, differs, excess)
        .endif
        alu[--, --, B, differs]
        drop_if(bne, DROP_BAD_PADDING, reason, bad)
        alu[later, --, B, earlier]
        sub(expected, expected, 0x04040404)
        alu[left, left, -, 4]
    .endw
.end
#endm

#macro read_unit(unit, place)
.begin
    .reg address
    alu[address, place, AND~, 7]
    dram_wait(read, unit[0], address, 0, 1)
.end
#endm

#macro pick_word(word, unit, place)
    br_bclr[place, 2, picked#], defer[1]
        alu[word, --, B, unit[0]]
    alu[word, --, B, unit[1]]
picked#:
#endm

// The inner packet must be sound, and one that this association is for (RFC 4301, 5.2).
#macro check_inner(bad)
.begin
    .reg $$words[6] $selectors[4]
    .sig fetched found
    dram[read, $$words[0], text, 0, 3], sig_done[fetched]
    sram[read, $selectors[0], association, SA_SELECTORS, 4], sig_done[found]
    ctx_arb[fetched, found]
    #for WORD [0, 1, 2, 3, 4]
        alu[header[WORD], --, B, $$words[WORD]]
    #endloop
    check_ipv4(header, total, room, text, reason, unsound#)
    in_network(header[3], $selectors, 0)
    drop_if(bne, DROP_WRONG_SELECTOR, reason, bad)
    in_network(header[4], $selectors, 2)
    drop_if(bne, DROP_WRONG_SELECTOR, reason, bad)
.end
#endm

next#:
    take_packet(buffer, start, text_bytes)
    .begin
        .reg $$note[2]
        dram_wait(read, $$note[0], buffer, NOTE_AT, 1)
        alu[association, --, B, $$note[0]]
        alu[sequence, --, B, $$note[1]]
    .end
    await_turn()
    check_window(refused#)
    pass_turn()

    alu[text, buffer, +, PLAINTEXT_AT]
    check_trailer(drop#)
    check_inner(drop#)
    lower_ttl(header[2], reason, drop#)
    .begin
        .reg $$words[2]
        alu[$$words[0], --, B, header[2]]
        alu[$$words[1], --, B, header[3]]
        dram_wait(write, $$words[0], text, 8, 1)
    .end
    alu[total, total, +, ETHERNET_BYTES]
    send_packet((PLAINTEXT_AT - ETHERNET_BYTES), total, 0)
    br[next#]

unsound#:
    br[drop#], defer[1]
        immed[reason, DROP_BAD_INNER_HEADER]
refused#:
    pass_turn()
drop#:
    drop_packet(reason)
    br[next#]
