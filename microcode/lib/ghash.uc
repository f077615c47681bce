// GHASH's arithmetic: multiplying by the hash key H in GF(2^128).
//
// A block is a polynomial, and GCM writes it backwards: the top bit of word 0 is the constant term. So
// shifting right multiplies by x, and adding is XOR. The table GHASH holds H times each of the 16 digits of
// four bits, in four words an entry.
//
// This is long multiplication, into a product of eight words. Digits that have the same place in their
// words need no shifting against each other, as their entries lie whole words apart. So each of eight
// passes shifts the product by one digit, and adds four entries. One reduction at the end serves them all.

// Reads in flight. Where round keys fill the S registers, they leave room for two.
#if (_READ_DEPTH >= 4 && !_THREAD_KEYS)
    #define _GHASH_DEPTH 4
#else
    #define_eval _GHASH_DEPTH (1 + (_READ_DEPTH >= 2))
#endif

// result = x * H. x is lost.
#macro ghash_multiply(result, x)
.begin
    .reg _product[8] _table _address
    _find_start(_table, GHASH, 0, 127)
    #for _I [0, 1, 2, 3, 4, 5, 6, 7]
        immed[_product[_I], 0]
    #endloop
    #define_eval _GHASH_DIGITS 0
    #if (_TIER_GHASH == _LOCAL)
        ghash_next_address(x)
        rounds(8, ghash_local_pass, x)
    #else
        rounds(8, ghash_memory_pass, x)
    #endif
    ghash_reduce(result, _product)
.end
#endm

// The offset of the next digit's entry. A pass takes words 3 to 0, and the first pass their lowest digits.
#macro ghash_next_offset(offset, x)
    #define_eval _GHASH_WORD (3 - _GHASH_DIGITS % 4)
    #define_eval _GHASH_BIT (4 * (_GHASH_DIGITS / 4 % 8))
    #if (UNROLL < 8)                // a loop does not know its pass, so the digits come to it
        alu_shf[offset, 0xf0, AND, x[_GHASH_WORD], <<4]
        alu_shf[x[_GHASH_WORD], --, B, x[_GHASH_WORD], >>4]
    #elif (_GHASH_BIT == 0)
        alu_shf[offset, 0xf0, AND, x[_GHASH_WORD], <<4]
    #elif (_GHASH_BIT == 4)
        alu[offset, 0xf0, AND, x[_GHASH_WORD]]
    #else
        alu_shf[offset, 0xf0, AND, x[_GHASH_WORD], >>(_GHASH_BIT - 4)]
    #endif
    #define_eval _GHASH_DIGITS (_GHASH_DIGITS + 1)
#endm

// Shifts the words of the product that the entry for word i of x is the first of its pass to touch.
#macro ghash_make_room(i)
    #if (i == 3)
        #for _I [7, 6, 5, 4]
            shift_pair(_product[_I], _product[(_I - 1)], _product[_I], 4)
        #endloop
    #endif
    #if (i == 0)
        alu_shf[_product[0], --, B, _product[0], >>4]
    #else
        shift_pair(_product[i], _product[(i - 1)], _product[i], 4)
    #endif
#endm

#macro ghash_add_entry(i, words, first)
    #for _I [0, 1, 2, 3]
        alu[_product[(i + _I)], _product[(i + _I)], XOR, words[(first + _I)]]
    #endloop
#endm

// ---- Local memory. The shift and the next address fill the pointer's delay.

#macro ghash_next_address(x)
    ghash_next_offset(_address, x)
    alu[_address, _address, +, _START]
#endm

#macro ghash_local_pass(x)
    #for _PLACE [3, 2, 1, 0]
        local_csr_wr[ACTIVE_LM_ADDR_0, _address]
        ghash_make_room(_PLACE)
        ghash_next_address(x)
        _nops((_CSR_DELAY - 3))
        ghash_add_entry(_PLACE, *l$index0, 0)
    #endloop
#endm

// ---- Scratch, SRAM and RDRAM. One command reads an entry, and the shifts are done while it travels.

#macro ghash_memory_pass(x)
    #define_eval _PLACE 3
    #repeat (4 / _GHASH_DEPTH)
        ghash_read_entries(x, _PLACE)
        #define_eval _PLACE (_PLACE - _GHASH_DEPTH)
    #endloop
#endm

#macro ghash_read_entries(x, place)
.begin
    .reg read $_multiples[(4 * _GHASH_DEPTH)]
    #define_eval _SIGNALS '_looked0'
    _each_word(_GHASH_DEPTH, ghash_request, x)
    _each_word(_GHASH_DEPTH, ghash_meanwhile, place)
    ctx_arb[_SIGNALS]
    _each_word(_GHASH_DEPTH, ghash_use, place)
.end
#endm

#macro ghash_request(x, slot)
    ghash_next_offset(_address, x)
    _issue(_TIER_GHASH, read, $_multiples[(4 * slot)], _START, _address, 4, _looked/**/slot)
    #if (slot > 0)
        #define_eval _SIGNALS '_SIGNALS, _looked/**/slot'
    #endif
#endm

#macro ghash_meanwhile(place, slot)
    ghash_make_room((place - slot))
#endm

#macro ghash_use(place, slot)
    ghash_add_entry((place - slot), $_multiples, (4 * slot))
#endm

// ---- In GCM's field x^128 is 1 + x + x^2 + x^7, so the upper half is added to the lower at those shifts.

#macro ghash_reduce(result, product)
.begin
    .reg _shifted
    // The product's last digit is empty, so only the shift by 7 runs off the end. Those bits go round again.
    alu_shf[_shifted, --, B, product[7], <<25]
    alu[_shifted, _shifted, XOR, product[4]]
    ghash_fold(result[0], product[0], --, _shifted)
    ghash_fold(result[1], product[1], _shifted, product[5])
    ghash_fold(result[2], product[2], product[5], product[6])
    ghash_fold(result[3], product[3], product[6], product[7])
.end
#endm

#macro ghash_fold(result, lower, before, upper)
.begin
    .reg _term
    #for _AMOUNT [1, 2, 7]
        #if (streq('before', '--'))
            alu_shf[_term, --, B, upper, >>_AMOUNT]
        #else
            shift_pair(_term, before, upper, _AMOUNT)
        #endif
        alu[lower, lower, XOR, _term]
    #endloop
    alu[result, lower, XOR, upper]
.end
#endm
