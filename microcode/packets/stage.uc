// What an application's stage calls. Include it before the first instruction.
//
//   next#:  take_packet(buffer, start, length)      the frame is at buffer + start in RDRAM
//           ...
//           send_packet(start, length, port)        or drop_packet(DROP_NO_ROUTE)
//           br[next#]
//
// Threads may finish in any order, as transmit puts the packets back in theirs. A stage that is IN_ORDER has
// one ME, and each of its packets must also go through one await_turn() and one pass_turn().

#pragma once
#include "mailbox.uc"

.reg volatile packet_number

#if (IN_ORDER)
    .sig volatile _turn
    .set_sig _turn

    // What lies between these two runs for one packet at a time, in order of arrival.
    #macro await_turn()
        ctx_arb[_turn]
    #endm

    #macro pass_turn()
        _pass_turn(_turn)
    #endm

    // Thread k has packets k, k + 8, k + 16 and so on.
    #macro _choose_packet()
        alu[packet_number, packet_number, +, 8]
    #endm

    local_csr_rd[ACTIVE_CTX_STS]
    immed[packet_number, 0]
    alu[packet_number, packet_number, AND, 7]
    alu[packet_number, packet_number, -, 8]
    .if (ctx() == 0)
        _take_first_turn(_turn)
    .endif
#else
    // A free thread takes the next number, so a long packet holds up no other thread.
    #macro _choose_packet()
    .begin
        .reg _counter $_ticket
        .sig _drawn
        immed32(_counter, TICKETS)
        scratch[test_and_incr, $_ticket, _counter, 0], ctx_swap[_drawn]
        alu[packet_number, --, B, $_ticket]
    .end
    #endm
#endif

#macro _take_descriptor(descriptor, length)
next#:
    _choose_packet()
    _collect(descriptor, packet_number)
    _length_of(length, descriptor)
    bne[taken#]
    #if (IN_ORDER)              // an earlier stage has dropped it
        await_turn()
        pass_turn()
    #endif
    _post(descriptor, packet_number)
    br[next#]
taken#:
#endm

// Sleeps until there is a packet. `port` is what the stage before gave to send_packet.
#macro take_packet(buffer, start, length, port)
.begin
    .reg _descriptor
    _take_descriptor(_descriptor, length)
    _start_of(start, _descriptor)
    #if (!streq(port, "--"))
        alu[port, _descriptor, AND, 0xff]
    #endif
    packet_buffer(buffer)
.end
#endm

#macro take_packet(buffer, start, length)
    take_packet(buffer, start, length, --)
#endm

#macro packet_buffer(buffer)
    _buffer_of(buffer, packet_number)
#endm

// Hands the frame on, once the thread's writes to it have signalled. It may start at any of the buffer's
// first 512 bytes. Each operand is a register or a constant.
#macro send_packet(start, length, port)
.begin
    .reg _descriptor
    immed32(_descriptor, (1 << _DESCRIBES))
    _add_field(_descriptor, start, _START_AT)
    _add_field(_descriptor, length, _LENGTH_AT)
    alu_op(_descriptor, _descriptor, OR, port)
    _post(_descriptor, packet_number)
.end
#endm

#macro _add_field(descriptor, value, at)
    alu_shf_left(descriptor, descriptor, OR, value, at)
#endm

#macro drop_packet(reason)
    _count_drop(reason)
    _post((1 << _DESCRIBES), packet_number)
#endm

// Goes to `bad` with `reason` set to `why`, if a branch such as beq is taken. `immed` leaves the flags alone.
#macro drop_if(branch, why, reason, bad)
    immed[reason, why]
    branch[bad]
#endm
