// What happens around the algorithm's own macro, for each mode. A mode defines:
//
//   _start_flow(iv)    before a flow's first block
//   _take(n)           before block n of a chunk
//   _compute()         the algorithm
//   _give(n)           after it
//   _finish_flow()     after the last block
//   _LATE_INPUT        1 if _give reads the input, and not _take
//
// A mode that calls the algorithm outside the loop over the text also defines _CALLS_OUTSIDE_LOOP.

#define_eval _BLOCK_WORDS (_BLOCK / 4)
#define _INPUT(n, i) $$_input[(_INPUT_AT + (n) * _BLOCK_WORDS + (i))]
#define _OUTPUT(n, i) $$_output[(_OUTPUT_AT + (n) * _BLOCK_WORDS + (i))]

// Memory is big-endian. These convert from and to the algorithm's byte order, either way round.
#macro _convert(register, source)
    #if (_LITTLE_ENDIAN)
        swap_bytes(register, source)
    #else
        move(register, source)
    #endif
#endm

// dest = other op converted(source). Only a general register can be built up a byte at a time.
#macro _convert(dest, other, op, source)
    #if (_LITTLE_ENDIAN)
    .begin
        .reg _swapped
        swap_bytes(_swapped, source)
        alu[dest, other, op, _swapped]
    .end
    #else
        alu[dest, other, op, source]
    #endif
#endm

// The address of the thread's own 16 words of local memory.
#macro _find_message(address, thread)
    alu[address, thread, AND, 7]
    #if (_CONTEXTS == 4)                    // only the even contexts run
        alu_shf[address, --, B, address, <<5]
    #else
        alu_shf[address, --, B, address, <<6]
    #endif
    constant_alu(address, address, +, _MESSAGE_BASE)
#endm

#macro _point_at_message(pointer, thread)
.begin
    .reg _address
    _find_message(_address, thread)
    local_csr_wr[ACTIVE_LM_ADDR_/**/pointer, _address]
.end
#endm

#if (_MODE_PARTNER)
    #include "mode_partner.uc"
#elif (_MODE_HASH || _MODE_HMAC)
    #include "mode_hash.uc"
#elif (_MODE_GCM)
    #include "mode_gcm.uc"
#elif (_MODE_POLY1305)
    #include "mode_poly1305.uc"
#elif (_MODE_CTR || _MODE_STREAM)
    #include "mode_keystream.uc"
#else
    #include "mode_block.uc"
#endif

#if (_MAC)
    #include "mac.uc"
#endif
