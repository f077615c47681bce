// GCM (NIST SP 800-38D), round any cipher with a block of 16 bytes.
//
// The text is in CTR mode. A counter block is the 12-byte IV and a count, which starts at 2. The hash is
// GHASH: each piece is added to it, and the sum multiplied by H. Block 1 encrypts the hash, to make the tag.

#include "own_neighbours.uc"
#include "ghash.uc"
#include "aead.uc"

.reg n$_hash[4]
.reg n$_nonce[3]            // in the cipher's byte order
.reg _count

#macro _mix_in(piece)
    #for _I [0, 1, 2, 3]
        alu[piece[_I], piece[_I], XOR, n$_hash[_I]]
    #endloop
    ghash_multiply(n$_hash, piece)
#endm

#macro _start_flow(iv)
    #for _I [0, 1, 2]
        _convert(n$_nonce[_I], --, B, iv[_I])
    #endloop
    #for _I [0, 1, 2, 3]
        move(n$_hash[_I], 0)
    #endloop
    _await_own_writes(5)
    immed[_count, 2]
    _start_message()
#endm

#macro _take(n)
    #for _I [0, 1, 2]
        move(_block[_I], n$_nonce[_I])
    #endloop
    _convert(_block[3], _count)
    alu[_count, _count, +, 1]
#endm

#macro _compute()
    encrypt_block(_block)
#endm

#macro _give_word(n, i)
    #if (_CHECK_TAG)
        move(_piece[i], _INPUT(n, i))
        _convert(_OUTPUT(n, i), _INPUT(n, i), XOR, _block[i])
    #else
        _convert(_piece[i], _INPUT(n, i), XOR, _block[i])
        move(_OUTPUT(n, i), _piece[i])
    #endif
#endm

#macro _give(n)
    _each_word(4, _give_word, n)
    _count_valid()
    _absorb()
#endm

#macro _finish_flow()
    // Two big-endian numbers of 64 bits, which count bits.
    load_constant(_piece[0], (_AAD_BYTES >> 29))
    load_constant(_piece[1], (_AAD_BYTES << 3))
    alu_shf[_piece[2], --, B, _length, >>29]
    alu_shf[_piece[3], --, B, _length, <<3]
    _absorb_lengths()

    immed[_count, 1]
    _take(0)
    _call_algorithm()
    #for _I [0, 1, 2, 3]
        _convert(_piece[_I], n$_hash[_I], XOR, _block[_I])
    #endloop
    _finish_message(_piece)
#endm
