// CTR and the stream ciphers: out = in ^ keystream, in both directions. The keystream does not depend
// on the input, so it is made while the input is still on its way.

#define _LATE_INPUT 1

.reg _block[_BLOCK_WORDS]

#if (_MODE_CTR)
    .reg _counter[_BLOCK_WORDS]     // one big-endian number, whatever the cipher's byte order

    #macro _start_word(iv, i)
        move(_counter[i], iv[i])
    #endm

    #macro _start_flow(iv)
        _each_word(_IV_WORDS, _start_word, iv)
    #endm

    #macro _take_word(n, i)
        _convert(_block[i], _counter[i])
    #endm

    #macro _count_word(n, i)
        #define_eval _DIGIT (_BLOCK_WORDS - 1 - i)
        #if (i == 0)
            alu[_counter[_DIGIT], _counter[_DIGIT], +, 1]
        #else
            alu[_counter[_DIGIT], _counter[_DIGIT], +carry, 0]
        #endif
    #endm

    #macro _take(n)
        _each_word(_BLOCK_WORDS, _take_word, n)
        _each_word(_BLOCK_WORDS, _count_word, n)
    #endm

    #macro _compute()
        encrypt_block(_block)
    #endm
#else
    .reg _nonce[4]

    #macro _start_word(iv, i)
        _convert(_nonce[i], iv[i])
    #endm

    #macro _start_flow(iv)
        _each_word(_IV_WORDS, _start_word, iv)
        stream_start(_nonce)
        _settle()
    #endm

    #macro _take(n)
    #endm

    #macro _compute()
        stream_block(_block)
    #endm
#endif

#macro _give_word(n, i)
    _convert(_OUTPUT(n, i), _INPUT(n, i), XOR, _block[i])
#endm

#macro _give(n)
    _each_word(_BLOCK_WORDS, _give_word, n)
#endm

#macro _finish_flow()
#endm
