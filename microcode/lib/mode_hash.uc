// A hash. Each block goes to the thread's 16 words of local memory, where MESSAGE(i) finds it. That
// frees the transfer registers for the next block, and leaves the general registers for constants.
//
// In helper mode the helper ME reads the blocks, and the main ME keeps the state and writes the digest.

#define _LATE_INPUT 0

.reg _state[_DIGEST_WORDS]

#macro _take_word(n, i)
    _convert(MESSAGE(i), --, B, _INPUT(n, i))
#endm

#macro _take(n)
    #ifdef _OWN_TAKE        // a tuned kernel takes the block from the transfer registers itself
        _take_message(_state, $$_input)
    #elif (_READS)
        _each_word(_BLOCK_WORDS, _take_word, n)
    #endif
#endm

#macro _compute()
    #if (_PARTNER)
        helper_block()
    #else
        hash_block(_state)
    #endif
    #if (HELPER)
        _check_words_passed()
    #endif
#endm

#macro _give(n)
#endm

#macro _digest_word(n, i)
    _convert(_OUTPUT(n, i), --, B, _state[i])
#endm

// RDRAM takes words in pairs, so `filler` follows a digest of an odd number.
#macro _write_digest(address, filler)
    _each_word(_DIGEST_WORDS, _digest_word, 0)
    #if ((_DIGEST_WORDS < _OUTPUT_WORDS) && filler)
        immed[$$_output[_DIGEST_WORDS], (filler >> 16), <<16]
    #elif (_DIGEST_WORDS < _OUTPUT_WORDS)
        move($$_output[_DIGEST_WORDS], 0)
    #endif
    _transfer(_DRAM, write, $$_output[0], address, 0, _OUTPUT_WORDS)
#endm

#if (_MODE_HMAC)
    #include "mode_hmac.uc"
#else
    #macro _start_flow(iv)
        #if (!_PARTNER)
            hash_start(_state)
            _settle()
        #endif
    #endm

    #macro _finish_flow()
        #if (!_PARTNER)
            _write_digest(_target, 0)
        #endif
    #endm
#endif
