// ChaCha20 with Poly1305 (RFC 8439).
//
// Poly1305's key must never serve twice, so each message takes it from its first block of keystream, and the
// text starts with the second. Transfer registers that have been written cannot be read back, and a block of
// ciphertext is too much to keep in general registers while Poly1305 runs. So it waits in local memory,
// all but the piece that is absorbed first.

#if (_BLOCK != 64 || !_LITTLE_ENDIAN)
    #error "Poly1305 needs a little-endian stream cipher with a block of 64 bytes"
#endif

#macro _require_pointer(table)
    #if (_TIER_/**/table == _LOCAL && !streq('table', 'K'))
        #error "Poly1305 needs the pointer that local look-ups use: move the tables with --tables"
    #endif
#endm
_each_table(_require_pointer)

#include "poly1305.uc"
#include "aead.uc"

#define _SAVED *l$index0        // the key's second half, and then the last three pieces of a block

#macro _mix_in(piece)
    poly1305_absorb(piece)
#endm

#macro _start_flow(iv)
.begin
    .reg _nonce[3] _thread
    local_csr_rd[ACTIVE_CTX_STS]
    immed[_thread, 0]
    _point_at_message(0, _thread)       // for each flow, as copying in its key takes the same pointer
    #for _I [0, 1, 2]
        _convert(_nonce[_I], iv[_I])
    #endloop
    stream_start(_nonce)
    _settle()
    _await_own_writes(2)
    _call_algorithm()
    #for _I [0, 1, 2, 3]
        move(_SAVED[_I], _block[(4 + _I)])
    #endloop
    poly1305_start(_block)
    _start_message()
.end
#endm

#macro _take(n)
#endm

#macro _compute()
    stream_block(_block)
#endm

// Sets _CIPHERTEXT to the operand that holds word i of the block's.
#macro _find_ciphertext(n, i)
    #if (_CHECK_TAG)
        #define_eval _CIPHERTEXT '_INPUT(n, i)'
    #elif (i < 4)
        #define_eval _CIPHERTEXT '_piece[i]'
    #else
        #define_eval _CIPHERTEXT '_SAVED[i]'
    #endif
#endm

#macro _give_word(n, i)
    #if (_CHECK_TAG)
        _convert(_OUTPUT(n, i), _INPUT(n, i), XOR, _block[i])
    #else
        _find_ciphertext(n, i)
        _convert(_CIPHERTEXT, _INPUT(n, i), XOR, _block[i])
        move(_OUTPUT(n, i), _CIPHERTEXT)
    #endif
#endm

#macro _give(n)
    _each_word(16, _give_word, n)
    _count_valid()
    #for _FIRST [0, 4, 8, 12]
        #if (_FIRST)
            alu[--, --, B, _valid]
            ble[done#]
        #endif
        #if (_FIRST || _CHECK_TAG)
            #for _I [0, 1, 2, 3]
                _find_ciphertext(n, (_FIRST + _I))
                move(_piece[_I], _CIPHERTEXT)
            #endloop
        #endif
        _absorb()
    #endloop
done#:
#endm

#macro _finish_flow()
    // Two little-endian numbers of 64 bits, which count bytes.
    load_constant(_piece[1], _AAD_BYTES)
    swap_bytes(_piece[0], _piece[1])
    immed[_piece[1], 0]
    swap_bytes(_piece[2], _length)
    immed[_piece[3], 0]
    _absorb_lengths()

    poly1305_finish(_piece, _SAVED)
    _finish_message(_piece)
#endm
