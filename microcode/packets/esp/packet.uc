// Where the parts of an ESP packet lie in its buffer. docs/esp.md has the whole picture.
//
//   Ethernet | outer IPv4 | SPI | sequence number | IV | inner packet, padding, its length, next header | ICV
//                         '------ ESP header -----'    '------------------- the text -------------------'
//
// RDRAM moves aligned units of 8 bytes, and Ethernet's 14 leave every IP packet in the middle of a word. So a
// worker first copies the packet down into the buffer's head room, to these offsets.

#pragma once
#include <packets/stage.uc>
#include <packets/ipv4.uc>

#define ESP_PROTOCOL 50
#define ESP_HEADER_BYTES 8
#define TRAILER_BYTES 2             // the padding's length, and the next header
#define NEXT_IPV4 4
#define NEXT_DUMMY 59

#define NOTE_AT 0                   // two words that one stage leaves for the next
#if (INBOUND)                       // decryption moves the text down again, to its new Ethernet header
    #define CIPHERTEXT_AT 128
    #define PLAINTEXT_AT 64
#else                               // encryption is in place, and in CBC starts with the IV
    #define_eval CIPHERTEXT_AT (128 + !AEAD * IV_BYTES)
    #define PLAINTEXT_AT CIPHERTEXT_AT
#endif
#define_eval IV_AT (CIPHERTEXT_AT - IV_BYTES)
#define_eval ESP_AT (IV_AT - ESP_HEADER_BYTES)

// Reads or writes whole units of RDRAM, and waits.
#macro dram_wait(operation, registers, base, offset, units)
.begin
    .reg _address
    .sig _moved
    #if ((offset) > 127)
        alu[_address, base, +, (offset)]
        dram[operation, registers, _address, 0, (units)], sig_done[_moved]
    #else
        dram[operation, registers, base, (offset), (units)], sig_done[_moved]
    #endif
    ctx_arb[_moved]
.end
#endm

// Writes some bytes of the unit that holds `address`. Bit 7 of `mask` stands for its first byte.
#macro write_bytes(registers, address, mask)
.begin
    .reg _unit _fields
    .sig _written
    alu[_unit, address, AND~, 7]
    immed[_fields, 0x10, <<16]
    alu_shf[_fields, _fields, OR, mask, <<12]
    alu_shf[--, _fields, AND~, 1, <<31]         // shows the emulator that no other ME is named
    dram[write, registers, _unit, 0, max_1], indirect_ref, sig_done[_written]
    ctx_arb[_written]
.end
#endm

// dest = a byte, in all four places
#macro spread(dest, byte)
.begin
    .reg _copy
    alu_shf[_copy, --, B, byte, <<8]
    alu[dest, byte, OR, _copy]
    alu_shf[_copy, --, B, dest, <<16]
    alu[dest, dest, OR, _copy]
.end
#endm

// Fills four words with two spare bytes and an Ethernet header: the frame's addresses, and no VLAN tag.
#macro ethernet_header(words, first, frame)
.begin
    .reg _word $$_old[4]
    dram_wait(read, $$_old[0], frame, 0, 2)
    alu_shf[words[first], --, B, $$_old[0], >>16]
    alu[_word, --, B, $$_old[1]]
    dbl_shf[words[(first + 1)], $$_old[0], _word, >>16]
    dbl_shf[words[(first + 2)], _word, $$_old[2], >>16]
    immed[_word, 0x0800]
    alu_shf[words[(first + 3)], _word, OR, $$_old[2], <<16]
.end
#endm
