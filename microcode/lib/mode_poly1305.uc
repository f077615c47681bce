// ChaCha20 with Poly1305 (RFC 8439).
//
// Poly1305's key must never serve twice, so each message takes it from its first block of keystream, and the
// text starts with the second. Transfer registers that have been written cannot be read back, and a block of
// ciphertext is too much to keep in general registers while Poly1305 runs. So it waits in local memory.

#if (_BLOCK != 64 || !_LITTLE_ENDIAN)
    #error "Poly1305 needs a little-endian stream cipher with a block of 64 bytes"
#endif

#include "poly1305.uc"
#include "aead.uc"

#if (_CHECK_TAG)
    #define _CIPHERTEXT(n, i) _INPUT(n, i)
#else
    #define _CIPHERTEXT(n, i) *l$index0[i]
#endif

#macro _mix_in(piece)
    _poly1305_absorb(piece)
#endm

#macro _start_flow(iv)
.begin
    .reg _nonce[3]
    #for _I [0, 1, 2]
        _convert(_nonce[_I], iv[_I])
    #endloop
    stream_start(_nonce)
    _settle()
    _call_algorithm()
    _poly1305_start(_block)
    _start_message()
.end
#endm

#macro _take(n)
#endm

#macro _compute()
    stream_block(_block)
#endm

#macro _give_word(n, i)
    #if (_CHECK_TAG)
        _convert(_OUTPUT(n, i), _INPUT(n, i), XOR, _block[i])
    #else
        _convert(_CIPHERTEXT(n, i), _INPUT(n, i), XOR, _block[i])
        move(_OUTPUT(n, i), _CIPHERTEXT(n, i))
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
        #for _I [0, 1, 2, 3]
            move(_piece[_I], _CIPHERTEXT(n, (_FIRST + _I)))
        #endloop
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

    _poly1305_finish(_piece)
    _finish_message(_piece)
#endm
