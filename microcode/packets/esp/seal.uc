// Outbound, the workers: encrypt the text that classify.uc has prepared, and add the ICV.

#include "worker.uc"

.reg buffer start association

// After an AEAD's text it may start in the middle of a unit.
#macro write_icv()
.begin
    .reg address $$words[6]
    alu[address, buffer, +, text_bytes]
    alu[address, address, +, CIPHERTEXT_AT]
    #if (ALIGNMENT < 8)
        br_bclr[address, 2, aligned#]
        #for WORD [0, 1, 2, 3, 4, 5]
            alu[$$words[WORD], --, B, icv[((WORD - 1) & 3)]]
        #endloop
        write_bytes($$words[0], address, 0x0f)
        dram_wait(write, $$words[2], address, 4, 2)
        br[written#]
    #endif
aligned#:
    #for WORD [0, 1, 2, 3]
        alu[$$words[WORD], --, B, icv[WORD]]
    #endloop
    dram_wait(write, $$words[0], address, 0, 2)
written#:
.end
#endm

    start_worker()
next#:
    take_packet(buffer, start, text_bytes)
    .begin
        .reg $$note[2]
        dram_wait(read, $$note[0], buffer, NOTE_AT, 1)
        alu[association, --, B, $$note[0]]
        alu[source, --, B, $$note[1]]
    .end
    align_for_software(buffer, PLAINTEXT_AT, text_bytes)
    take_keys(association)
    br[cipher#]
cipher_done#:
    #if (!ONE_PASS)
        br[hmac#]
    hmac_done#:
    #endif
    packet_buffer(buffer)
    write_icv()
    .begin
        .reg length
        alu[length, text_bytes, +, (ETHERNET_BYTES + IPV4_BYTES + ESP_HEADER_BYTES + IV_BYTES + ICV_BYTES)]
        send_packet((ESP_AT - ETHERNET_BYTES - IPV4_BYTES), length, 0)
    .end
    br[next#]
