// RC4, at twelve instructions a byte.
//
// Each entry of S has a word to itself, so local memory has room for two threads. The value is in the top
// byte: sums then wrap by themselves, and one shift makes an address. Pointer 1 stays on S[i], sixteen
// entries at a time. Pointer 0 serves both S[j] and the output, and the next byte starts while it lands.

#include <lib/tuned/local.uc>

#if (_TIER_S != _LOCAL)
    #error "it needs S in local memory"
#endif

.reg i_base     // i's upper four bits, in the top byte
.reg j
.reg si[2]      // S[i] for this byte and the next, in turn

#define POINTED *l$index0

#macro rc4_locate(dest, index)
    alu_shf[dest, _base_S, OR, index, >>22]
#endm

#macro rc4_point_at_i()
    rc4_locate(address[2], i_base)
    local_csr_wr[ACTIVE_LM_ADDR_1, address[2]]
#endm

// j += S[i]
#macro rc4_advance(n)
    move(si[(n & 1)], *l$index1[(n & 15)])
    alu[j, j, +, si[(n & 1)]]
    rc4_locate(address[0], j)
#endm

#macro rc4_output(block, n)
    #define_eval RC4_PLACE ((n - 1) % 4)
    #define_eval RC4_WORD ((n - 1) / 4)
    #if (RC4_PLACE == 0)
        move(block[RC4_WORD], POINTED)
    #else
        alu_shf[block[RC4_WORD], block[RC4_WORD], OR, POINTED, >>(8 * RC4_PLACE)]
    #endif
#endm

// Byte n of the block, from 1, with pointer 0 on S[j]. It leaves the pointer on the next S[j].
#macro rc4_byte(block, n)
.begin
    .reg sj sum
    move(sj, POINTED)
    move(POINTED, si[(n & 1)])
    alu[sum, si[(n & 1)], +, sj]
    rc4_locate(address[1], sum)
    #if (n < 15)
        rc4_advance((n + 1))                // S[i + 1] cannot be S[i], so that store can wait
        point_at(address[1])
        point_at(address[0])
        move(*l$index1[n], sj)
        nop
        rc4_output(block, n)
    #elif (n == 15)                         // the next S[i] is the first of another sixteen
        move(*l$index1[n], sj)
        alu[i_base, i_base, +, sixteen]
        rc4_point_at_i()
        point_at(address[1])
        _nops(2)
        rc4_advance(16)
        point_at(address[0])
        rc4_output(block, n)
        _nops(2)
    #else
        point_at(address[1])
        move(*l$index1[0], sj)
        _nops(2)
        rc4_output(block, n)
    #endif
.end
#endm

.reg global volatile sixteen
.init sixteen (16 << 24)

#macro stream_start(iv)
    immed[i_base, 0]
    immed[j, 0]
    rc4_point_at_i()
    _nops(3)
#endm

#macro stream_block(block)
    rc4_advance(1)
    point_at(address[0])
    _nops(3)
    #for BYTE [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16]
        rc4_byte(block, BYTE)
    #endloop
#endm
