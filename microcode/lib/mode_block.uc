// ECB and CBC.
//
//   ECB                out = cipher(in)
//   CBC encryption     out = cipher(in ^ last out); the last output is still in _block
//   CBC decryption     out = inverse(in) ^ last in

#define _LATE_INPUT 0

.reg _block[_BLOCK_WORDS] _chain[_BLOCK_WORDS] _next_chain[_BLOCK_WORDS]

#macro _start_word(iv, i)
    #if (DECRYPT)
        _convert(_chain[i], iv[i])
    #else
        _convert(_block[i], iv[i])
    #endif
#endm

#macro _take_word(n, i)
    #if (_MODE_CBC && !DECRYPT)
        _convert(_block[i], _block[i], XOR, _INPUT(n, i))
    #else
        _convert(_block[i], _INPUT(n, i))
    #endif
    #if (_MODE_CBC && DECRYPT)
        move(_next_chain[i], _block[i])
    #endif
#endm

#macro _give_word(n, i)
    #if (!(_MODE_CBC && DECRYPT))
        _convert(_OUTPUT(n, i), --, B, _block[i])
    #else
        #if (_LITTLE_ENDIAN)
            alu[_block[i], _block[i], XOR, _chain[i]]
            _convert(_OUTPUT(n, i), --, B, _block[i])
        #else
            alu[_OUTPUT(n, i), _block[i], XOR, _chain[i]]
        #endif
        move(_chain[i], _next_chain[i])
    #endif
#endm

#macro _start_flow(iv)
    _each_word(_IV_WORDS, _start_word, iv)
#endm

#macro _take(n)
    _each_word(_BLOCK_WORDS, _take_word, n)
#endm

#macro _compute()
    #if (DECRYPT)
        decrypt_block(_block)
    #else
        encrypt_block(_block)
    #endif
#endm

#macro _give(n)
    _each_word(_BLOCK_WORDS, _give_word, n)
#endm

#macro _finish_flow()
#endm
