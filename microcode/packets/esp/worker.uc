// What the workers of both directions share. Each sets `source` and `text_bytes`, takes the association's keys,
// and goes to the code that the planner has put after its own:
//
//   cipher#    ends at cipher_done#. In software it is cipher.uc, and on a crypto unit offload.uc.
//   hmac#      ends at hmac_done#. It is hmac.uc, unless the cipher's pass is the ONE_PASS, and sets `icv` itself.

#pragma once
#include "packet.uc"
#include "associations.uc"
#include "unaligned.uc"
#include "keys.uc"
#if (OFFLOAD)
    #include <offload/slots.uc>
#endif

#define ONE_PASS (AEAD || OFFLOAD)

.reg source                 // where the frame has its inner packet, or inbound its ESP header
.reg text_bytes
.reg icv[4]                 // as this gateway makes it

#macro start_worker()
    local_csr_wr[BYTE_INDEX, 2]
    find_tables()
    #if (OFFLOAD)
        find_slot()
    #endif
#endm

// The software passes need their input in whole units. The code for a crypto unit aligns it on the way there.
#macro align_for_software(buffer, offset, bytes)
    #if (!OFFLOAD)
    .begin
        .reg _place
        alu[_place, buffer, +, offset]
        copy_aligned(_place, source, bytes)
    .end
    #endif
#endm
