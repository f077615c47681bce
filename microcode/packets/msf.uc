// The registers and buffers of the media interface, as receive and transmit use them.

#pragma once

#define MSF_RX_CONTROL 0x00
#define MSF_TX_CONTROL 0x04
#define MSF_RX_THREAD_FREELIST 0x30
#define MSF_RBUF_ELEMENT_DONE 0x44
#define MSF_TX_SEQUENCE 0x60
#define MSF_TBUF_CONTROL 0x1800     // two words for each element
#define MSF_BUFFER 0x2000           // RBUF when read, and TBUF when written

// One RDRAM command moves at most 128 bytes, so elements of that size take the fewest commands.
#define ELEMENT_BYTES 128
#define ELEMENTS 64

// Enables one direction with such elements.
#macro set_up_msf(control)
.begin
    .reg _address $_value
    .sig _written
    immed32($_value, (0xf0000000 | (log2(ELEMENT_BYTES / 64) << 2)))
    immed[_address, control]
    msf[write, $_value, _address, 0, 1], ctx_swap[_written]
.end
#endm

// rbuf_rd and tbuf_wr take the rest of their operands from the instruction before: this constant, with the
// count of 8-byte units less one in 24:21, and the offset in the buffer in 17:5.
#define MSF_TRANSFER ((1 << 25) | (MSF_BUFFER << 5) | (1 << 4))
