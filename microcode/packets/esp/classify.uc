// Outbound, before the workers: all of a packet's work but the cryptography. It checks the inner header,
// chooses an association, takes its next sequence number, and writes the new headers and the trailer.

#include "packet.uc"
#include "associations.uc"

#define OUTER_TTL 64
#define_eval OVERHEAD (IPV4_BYTES + ESP_HEADER_BYTES + IV_BYTES + ICV_BYTES)

.reg buffer start length frame offset total header[5] reason
.reg association sequence text_bytes
.reg read $record[8]

// The destination gives the first candidate. Each leads to the next, in order of how closely they match.
#macro choose_association(none)
.begin
    .sig fetched
    find_association(association, header[4])
try#:
    alu[--, --, B, association]
    drop_if(beq, DROP_NO_ASSOCIATION, reason, none)
    sram[read, $record[0], association, SA_SELECTORS, 8], ctx_swap[fetched]
    in_network(header[3], $record, 0)
    beq[chosen#]
    alu[association, --, B, $record[(SA_NEXT / 4)]]
    br[try#]
chosen#:
.end
#endm

// The record counts down the numbers that are left, as SRAM's decrement stops at 0: so they cannot wrap.
// A channel works in order, so the turn can pass as soon as the command has gone.
#macro take_sequence_number(exhausted)
.begin
    .reg $left
    .sig counted
    await_turn()
    sram[test_and_decr, $left, association, SA_SEQUENCE], sig_done[counted]
    pass_turn()
    ctx_arb[counted]
    alu[sequence, 0, -, $left]
    drop_if(beq, DROP_SEQUENCE_EXHAUSTED, reason, exhausted)
.end
#endm

// Padding counts 1, 2, 3 and so on from the packet's end, which may be at any byte of a unit. Three units
// hold the most that there can be, and the trailer then goes on top of what was too much.
#macro write_trailer(end, padding)
.begin
    .reg skipped word step mask $$words[6]
    alu[skipped, end, AND, 7]
    spread(step, skipped)
    immed32(word, 0x01020304)
    alu[word, word, -, step]
    immed32(step, 0x04040404)
    #for WORD [0, 1, 2, 3, 4, 5]
        alu[$$words[WORD], --, B, word]
        alu[word, word, +, step]
    #endloop
    alu[--, skipped, OR, 0]                     // the A operand sets the next instruction's shift
    alu_shf[mask, --, B, 0xff, >>indirect]
    write_bytes($$words[0], end, mask)
    alu[word, end, AND~, 7]
    dram_wait(write, $$words[2], word, 8, 2)

    alu[end, end, +, padding]                   // the start of a word
    alu_shf[word, --, B, padding, <<24]
    alu_shf[$$words[0], word, OR, NEXT_IPV4, <<16]
    alu_shf[$$words[1], word, OR, NEXT_IPV4, <<16]
    alu[skipped, end, AND, 4]
    alu[--, skipped, OR, 0]
    alu_shf[mask, --, B, 0xc0, >>indirect]
    write_bytes($$words[0], end, mask)
.end
#endm

// The outer header takes the inner one's DSCP, and the sequence number as its identification.
#macro outer_header(outer)
.begin
    .reg fixed
    add(outer[0], text_bytes, OVERHEAD)
    alu_shf[fixed, 0xfc, AND, header[0], >>16]
    alu_shf[outer[0], outer[0], OR, fixed, <<16]
    alu_shf[outer[0], outer[0], OR, 0x45, <<24]
    alu_shf[outer[1], --, B, sequence, <<16]
    immed[outer[2], ((OUTER_TTL << 8) | ESP_PROTOCOL), <<16]
    alu[outer[3], --, B, $record[(SA_TUNNEL / 4 + 1)]]
    alu[outer[4], --, B, $record[(SA_TUNNEL / 4 + 2)]]
    set_checksum(outer)
.end
#endm

// The IV is the SPI and the sequence number, which never come together twice. That is all that an AEAD asks.
// In CBC a worker encrypts it, so that nobody without the key can predict it (NIST SP 800-38A, appendix C).
#macro write_headers()
.begin
    .reg outer[5] $$words[(12 + IV_BYTES / 4)]
    ethernet_header($$words, 1, frame)
    immed[$$words[0], 0]
    outer_header(outer)
    #for WORD [0, 1, 2, 3, 4]
        alu[$$words[(5 + WORD)], --, B, outer[WORD]]
    #endloop
    #for WORD [10, 12]
        alu[$$words[WORD], --, B, $record[(SA_TUNNEL / 4)]]
        alu[$$words[(WORD + 1)], --, B, sequence]
    #endloop
    #if (IV_BYTES == 16)
        immed[$$words[14], 0]
        immed[$$words[15], 0]
    #endif
    dram_wait(write, $$words[0], buffer, (ESP_AT - 40), (6 + IV_BYTES / 8))
.end
#endm

next#:
    take_packet(buffer, start, length)
    alu[frame, buffer, +, start]
    read_ipv4(header, offset, total, frame, length, reason, unnumbered#)
    lower_ttl(header[2], reason, unnumbered#)
    choose_association(unnumbered#)
    alu[text_bytes, total, +, (TRAILER_BYTES + ALIGNMENT - 1)]
    alu[text_bytes, text_bytes, AND~, (ALIGNMENT - 1)]
    alu_op(--, (LONGEST_FRAME - ETHERNET_BYTES - OVERHEAD), -, text_bytes)
    drop_if(blo, DROP_TOO_LONG, reason, unnumbered#)
    take_sequence_number(drop#)

    write_ttl(header, frame, offset)
    write_headers()
    .begin
        .reg inner end padding $$note[2]
        alu[inner, frame, +, offset]
        alu[$$note[0], --, B, association]
        alu[$$note[1], --, B, inner]
        dram_wait(write, $$note[0], buffer, NOTE_AT, 1)
        alu[end, inner, +, total]
        alu[padding, text_bytes, -, total]
        alu[padding, padding, -, TRAILER_BYTES]
        write_trailer(end, padding)
    .end
    send_packet(0, text_bytes, 0)
    br[next#]

unnumbered#:
    await_turn()
    pass_turn()
drop#:
    drop_packet(reason)
    br[next#]
