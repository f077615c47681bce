// Sharing out the slots of the crypto units. A slot holds a key, an IV and a hash in progress, so a thread
// must have one to itself from a packet's first command to its last.
//
//           find_slot()             once; it sets crypto_slot, the a operand of crypto[]
//   next#:  claim_slot()
//           crypto[write_key, $key, crypto_slot, KEY_AES, 2], ...
//           release_slot()          when the last command has signalled
//
// Threads are dealt to the units and then to their slots. If they outnumber the slots, those of one slot queue
// for it in SRAM, asleep. plan/offload_slots.py gives the settings.

#pragma once

// Flags of the commands.
#define KEY_AES 0
#define KEY_3DES 1
#define CIPHER_DECRYPT 1
#define CIPHER_ECB 2
#define CIPHER_HASH_INPUT 4
#define CIPHER_HASH_OUTPUT 8
#define HASH_FINISH 1

// Each group of MEs with units of its own has a count of its threads, and then a queue for each slot. A queue
// is a count of tickets, and then a word for each of the last 128, where its holder meets the one before.
#define _QUEUE_SHIFT 10
#define _MEETINGS 512

.reg volatile crypto_slot
#if (SHARE_SLOTS)
    .reg volatile _queue _ticket
#endif

#macro find_slot()
.begin
    .reg _group _rank _unit
    _find_group(_group)
    _draw(_rank, _group)
    .while (_rank >= CRYPTO_SLOTS)
        alu[_rank, _rank, -, CRYPTO_SLOTS]
    .endw
    #if (SHARE_SLOTS)
        alu[_queue, _rank, +, 1]
        alu_shf[_queue, --, B, _queue, <<_QUEUE_SHIFT]
        alu[_queue, _queue, +, _group]
    #endif
    immed[crypto_slot, 0]
    immed[_unit, 1, <<8]
    .while (_rank >= CRYPTO_UNITS)
        alu[_rank, _rank, -, CRYPTO_UNITS]
        alu[crypto_slot, crypto_slot, +, _unit]
    .endw
    alu_shf[crypto_slot, crypto_slot, OR, _rank, <<16]
.end
#endm

#macro _find_group(address)
.begin
    .reg _status _me _base
    local_csr_rd[ACTIVE_CTX_STS]
    immed[_status, 0]
    alu_shf[_me, 7, AND, _status, >>3]
    alu_shf[_status, 8, AND, _status, >>4]          // the hardware calls ME 8 0x10
    alu[_me, _me, OR, _status]
    alu[_me, _me, AND~, (CRYPTO_GROUP_MES - 1)]
    alu_shf[address, --, B, _me, <<log2(CRYPTO_BYTES_AN_ME)]
    immed[_base, (CRYPTO_QUEUES & 0xffff)]
    immed_w1[_base, ((CRYPTO_QUEUES >> 16) & 0xffff)]
    alu[address, address, +, _base]
.end
#endm

#macro _draw(number, counter)
.begin
    .reg read $_count
    .sig _drawn
    sram[test_and_incr, $_count, counter, 0], ctx_swap[_drawn]
    alu[number, --, B, $_count]
.end
#endm

// The holder of a ticket and the holder of the one before each swap a word into the ticket's place, with the
// ticket in its upper half. Whichever finds the ticket there already came second, and gets the other's lower
// half as `reply`; otherwise `reply` is negative. Memory starts at zero, which lets ticket 0 in.
#macro _meet(reply, message)
.begin
    .reg _place _word $_word
    .sig _swapped
    alu_shf[_word, message, OR, _ticket, <<16]
    alu[$_word, --, B, _word]
    alu[_place, _ticket, AND, 127]
    alu[_place, _place, +, (_MEETINGS / 4)]
    alu_shf[_place, --, B, _place, <<2]
    sram[swap, $_word, _queue, _place], sig_done[_swapped]
    ctx_arb[_swapped]
    alu[_word, _word, XOR, $_word]
    alu_shf[--, --, B, _word, >>16]
    beq[second#], defer[1]
        ld_field_w_clr[reply, 0011, $_word]
    immed[reply, -1]
second#:
.end
#endm

#macro claim_slot()
    #if (SHARE_SLOTS)
    .begin
        .reg _thread _reply
        .sig _released
        _draw(_ticket, _queue)
        local_csr_rd[ACTIVE_CTX_STS]
        immed[_thread, 0]
        alu[_thread, _thread, AND, 0xff]
        alu_shf[_thread, (&_released), OR, _thread, <<4]    // as INTERTHREAD_SIG takes it
        _meet(_reply, _thread)
        .if (_reply < 0)
            .set_sig _released
            ctx_arb[_released]
        .endif
    .end
    #endif
#endm

#macro release_slot()
    #if (SHARE_SLOTS)
    .begin
        .reg _sleeper
        alu[_ticket, _ticket, +, 1]
        _meet(_sleeper, 0)
        .if (_sleeper >= 0)
            alu[--, --, B, _sleeper]
            cap[fast_wr, ALU, INTERTHREAD_SIG]
        .endif
    .end
    #endif
#endm
