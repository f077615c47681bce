// Runs GHASH or Poly1305 over each case in SRAM, and writes its 16 bytes of result to scratch.
//
// A case is a count of pieces (0 ends the list), the key, and the pieces. GHASH's key is its table's address in
// local memory, and Poly1305's is eight words.

#define _PRELOADS 0
#define _NN_LATENCY 6
#define _CSR_DELAY 3
#define _READ_DEPTH 1
#define _TIER_GHASH 1
#define _OWN_GHASH 1
#define _HELD_GHASH 1
#macro _each_table(action)
    action(GHASH)
#endm

#include <lib/library.uc>
#if (POLY1305)
    #include <lib/poly1305.uc>
#else
    #include <lib/ghash.uc>
#endif

.reg source target pieces words[8] result[4] pad[4] $word[8]
.sig done

#macro read_words(count)
    sram[read, $word[0], source, 0, count], ctx_swap[done]
    alu[source, source, +, (4 * count)]
    _each_word(count, take_word, 0)
#endm

#macro take_word(n, i)
    move(words[i], $word[i])
#endm

    immed[source, 0]
    immed[target, 0]
case#:
    read_words(1)
    move(pieces, words[0])
    beq[end#]
    #if (POLY1305)
        read_words(8)
        poly1305_start(words)
        #for I [0, 1, 2, 3]
            move(pad[I], words[(4 + I)])
        #endloop
    #else
        read_words(1)
        move(_base_GHASH, words[0])
        #for I [0, 1, 2, 3]
            immed[result[I], 0]
        #endloop
    #endif
piece#:
    read_words(4)
    #if (POLY1305)
        poly1305_absorb(words)
    #else
        #for I [0, 1, 2, 3]
            alu[words[I], words[I], XOR, result[I]]
        #endloop
        ghash_multiply(result, words)
    #endif
    alu[pieces, pieces, -, 1]
    bne[piece#]
    #if (POLY1305)
        poly1305_finish(result, pad)
    #endif
    #for I [0, 1, 2, 3]
        move($word[I], result[I])
    #endloop
    scratch[write, $word[0], target, 0, 4], ctx_swap[done]
    alu[target, target, +, 16]
    br[case#]
end#:
    ctx_arb[kill]
