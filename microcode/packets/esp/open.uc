// Inbound, the workers: check the outer header, find the association, check the ICV, and decrypt.
//
// Nothing here changes an association. Only packets whose ICV is right reach deliver.uc, and its window.

#include "worker.uc"

#define_eval OVERHEAD (ESP_HEADER_BYTES + IV_BYTES + ICV_BYTES)

.reg buffer start length frame offset total header[5] association reason

// Sets `source` and `text_bytes`.
#macro check_outer(bad)
.begin
    .reg protocol header_bytes
    read_ipv4(header, offset, total, frame, length, reason, bad)
    alu_shf[protocol, 0xff, AND, header[2], >>16]
    alu[--, protocol, -, ESP_PROTOCOL]
    drop_if(bne, DROP_NOT_ESP, reason, bad)
    alu_shf[--, --, B, header[1], <<18]         // the more-fragments flag, and the offset
    drop_if(bne, DROP_FRAGMENT, reason, bad)
    alu_shf[header_bytes, 0x3c, AND, header[0], >>22]
    alu[text_bytes, total, -, header_bytes]
    alu[text_bytes, text_bytes, -, OVERHEAD]
    drop_if(ble, DROP_BAD_LENGTH, reason, bad)
    alu[--, text_bytes, AND, (ALIGNMENT - 1)]
    drop_if(bne, DROP_BAD_LENGTH, reason, bad)
    alu[source, frame, +, offset]
    alu[source, source, +, header_bytes]
.end
#endm

// Notes the association and the sequence number for deliver.uc.
#macro look_up(unknown)
.begin
    .reg esp[2] $$note[2]
    read_words(esp, source, 2)
    find_association(association, esp[0])
    alu[$$note[0], --, B, association]
    drop_if(beq, DROP_UNKNOWN_SPI, reason, unknown)
    alu[$$note[1], --, B, esp[1]]
    dram_wait(write, $$note[0], buffer, NOTE_AT, 1)
.end
#endm

// The packet's ICV is still where it arrived, past all that a pass writes. Every word is compared, so the time
// does not tell a forger how much was right.
#macro check_icv(bad)
.begin
    .reg place received[4] differs wrong
    alu[place, source, +, text_bytes]
    alu[place, place, +, (ESP_HEADER_BYTES + IV_BYTES)]
    read_words(received, place, (ICV_BYTES / 4))
    immed[wrong, 0]
    #for WORD [0, 1, 2, 3]
        #if (WORD < ICV_BYTES / 4)
            alu[differs, icv[WORD], XOR, received[WORD]]
            alu[wrong, wrong, OR, differs]
        #endif
    #endloop
    drop_if(bne, DROP_BAD_ICV, reason, bad)
.end
#endm

    start_worker()
next#:
    take_packet(buffer, start, length)
    alu[frame, buffer, +, start]
    check_outer(drop#)
    look_up(drop#)
    .begin
        .reg $$words[4]
        ethernet_header($$words, 0, frame)
        dram_wait(write, $$words[0], buffer, (PLAINTEXT_AT - 16), 2)
    .end
    alu[length, text_bytes, +, (ESP_HEADER_BYTES + IV_BYTES)]
    align_for_software(buffer, ESP_AT, length)
    take_keys(association)
    #if (ONE_PASS)
        br[cipher#]
    cipher_done#:
        check_icv(drop#)
    #else                       // a forgery is never decrypted
        br[hmac#]
    hmac_done#:
        check_icv(drop#)
        br[cipher#]
    cipher_done#:
    #endif
    send_packet(0, text_bytes, 0)
    br[next#]
drop#:
    drop_packet(reason)
    br[next#]
