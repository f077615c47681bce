// --kernel offload: in place of lib/flow.uc, a program in which a crypto unit does all the arithmetic.
//
// The text crosses the buses four times: from RDRAM to the ME, to the unit, back, and to RDRAM. The ME only
// copies it from the registers that one command fills to those that the next one empties.

#include <lib/io.uc>
#include <lib/descriptor.uc>
#include "slots.uc"

#ifndef _MAC
    #define _MAC 0
#endif
#define_eval _CHUNK_WORDS (_CHUNK / 4)
#define_eval _BLOCK_WORDS (_BLOCK / 4)
#define_eval _KEYED_HASH (_MAC || _MODE_HMAC)
#define _SHA1_WORDS 5

.reg _bytes                     // of this chunk
.reg _inner[_SHA1_WORDS] _outer[_SHA1_WORDS] _digest[_SHA1_WORDS]
.reg write $_to_unit[16]
.reg read $_from_unit[16]

// Moves `count` words between arrays of registers.
#macro _copy(to, to_first, from, from_first, count)
    #define_eval _WORD 0
    #repeat (count)
        move(to[(to_first + _WORD)], from[(from_first + _WORD)])
        #define_eval _WORD (_WORD + 1)
    #endloop
#endm

// For the command that follows, with indirect_ref: as many 8-byte units as hold `bytes` in whole `multiple`s.
#macro _count_units(bytes, multiple)
.begin
    .reg _last
    alu[_last, bytes, -, 1]
    alu[_last, _last, OR, (multiple - 1)]
    alu_shf[_last, 16, OR, _last, >>3]
    alu_shf[_last, --, B, _last, <<21]
    alu_shf[--, _last, AND~, 1, <<31]           // shows the emulator that no other ME is named
.end
#endm

#macro _read_table(table, first, count)
.begin
    .reg _spare
    _find_start(_spare, table, first, 0)
    #if (isnum(_START))
        immed[_spare, _START]
        #define_eval _START '_spare'
    #endif
    _transfer(_TIER_/**/table, read, $_from_unit[0], _START, 0, count)
.end
#endm

// ---- Before the text

// HMAC starts each of its two hashes from the state after a keyed block, which the host has worked out.
#macro _fetch_states()
    #if (_KEYED_HASH)
        _read_table(PADS, 0, _SHA1_WORDS)
        _copy(_inner, 0, $_from_unit, 0, _SHA1_WORDS)
        _read_table(PADS, (_WORDS_PADS / 2), _SHA1_WORDS)
        _copy(_outer, 0, $_from_unit, 0, _SHA1_WORDS)
    #elif (_MODE_HASH)
        load_constant(_inner[0], 0x67452301)
        load_constant(_inner[1], 0xefcdab89)
        load_constant(_inner[2], 0x98badcfe)
        load_constant(_inner[3], 0x10325476)
        load_constant(_inner[4], 0xc3d2e1f0)
    #endif
#endm

// A state, and how many bytes went into it.
#macro _give_state(state)
    _copy($_to_unit, 0, state, 0, _SHA1_WORDS)
    immed[$_to_unit[_SHA1_WORDS], (64 * _KEYED_HASH)]
#endm

#macro _fill_slot()
.begin
    .sig _keyed _chained _started
    _fetch_states()
    #if (_WRITES)
        _read_table(K, 0, _WORDS_K)
        _copy($_to_unit, 0, $_from_unit, 0, _WORDS_K)
    #endif
    claim_slot()
    #if (_WRITES)
        crypto[write_key, $_to_unit[0], crypto_slot, _KEY_KIND, (_WORDS_K / 2)], sig_done[_keyed]
        #if (_MODE_CBC)
            _copy($_to_unit, 8, _iv, 0, _BLOCK_WORDS)
            crypto[write_iv, $_to_unit[8], crypto_slot, 0, (_BLOCK / 8)], sig_done[_chained]
            ctx_arb[_keyed, _chained]
        #else
            ctx_arb[_keyed]
        #endif
    #endif
    #if (_KEYED_HASH || _MODE_HASH)
        _give_state(_inner)
        crypto[write_hash, $_to_unit[0], crypto_slot, 0, 3], ctx_swap[_started]
    #endif
.end
#endm

// ---- A chunk of it

#macro _measure_chunk()
    alu[_left, _left, -, _CHUNK]
    bhs[whole#], defer[1]
        immed[_bytes, _CHUNK]
    alu[_bytes, _left, +, _CHUNK]
    immed[_left, 0]
whole#:
#endm

#macro _get_input()
    #if (!_PREFETCH)
        _request_input()
    #endif
    _await_input()
#endm

#macro _prefetch_input()
    #if (_PREFETCH)
        .if (_left != 0)
            _request_input()
        .endif
    #endif
#endm

#macro _cipher(flags)
.begin
    .sig _ciphered
    _count_units(_bytes, _BLOCK)
    crypto[cipher, $_text[0], crypto_slot, (flags), _MOST_UNITS], indirect_ref, sig_done[_ciphered]
    ctx_arb[_ciphered]
.end
#endm

#macro _hash()
.begin
    .reg _excess
    .sig _taken
    alu[_excess, 0, -, _bytes]
    alu[_excess, _excess, AND, 7]
    _count_units(_bytes, 8)
    crypto[hash, $_text[0], crypto_slot, _excess, _MOST_UNITS], indirect_ref, ctx_swap[_taken]
.end
#endm

// In ICBC another thread's output may start right after a short chunk.
#macro _put_output()
    _count_units(_bytes, 8)
    dram[write, $$_output[0], _target, 0, _MOST_UNITS], indirect_ref, sig_done[_written]
    _advance(_target, _target_run)
    #if (!OPT_ASYNC)
        ctx_arb[_written]
    #endif
#endm

// ECB and CBC. With --mac the unit hashes the ciphertext in the same pass.
#macro _chain_chunk()
    _get_input()
    _copy($_text, 0, $$_input, 0, _CHUNK_WORDS)
    _prefetch_input()
    #define_eval _CIPHERTEXT (DECRYPT ? CIPHER_HASH_INPUT : CIPHER_HASH_OUTPUT)
    _cipher(_MODE_ECB * CIPHER_ECB + DECRYPT * CIPHER_DECRYPT + _MAC * _CIPHERTEXT)
    _await_output()
    _copy($$_output, 0, $_text, 0, _CHUNK_WORDS)
    _put_output()
#endm

// The unit has no CTR, so it encrypts the counter's values, and the ME does the XOR.
#macro _counter_chunk()
    #define_eval _AT 0
    #while (_AT < _CHUNK_WORDS)
        _copy($_text, _AT, _iv, 0, _BLOCK_WORDS)
        alu[_iv[(_BLOCK_WORDS - 1)], _iv[(_BLOCK_WORDS - 1)], +, 1]
        _each_word((_BLOCK_WORDS - 1), _carry_word, 0)
        #define_eval _AT (_AT + _BLOCK_WORDS)
    #endloop
    _cipher(CIPHER_ECB)
    _get_input()
    _await_output()
    _each_word(_CHUNK_WORDS, _xor_word, 0)
    _prefetch_input()
    _put_output()
    #if (_MAC)
        _hash()
    #endif
#endm

#macro _carry_word(n, i)
    alu[_iv[(_BLOCK_WORDS - 2 - i)], _iv[(_BLOCK_WORDS - 2 - i)], +carry, 0]
#endm

#macro _xor_word(n, i)
.begin
    .reg _word
    move(_word, $$_input[i])
    alu[$$_output[i], _word, XOR, $_text[i]]
    #if (_MAC)
        #if (_CHECK_TAG)
            move($_text[i], _word)
        #else
            alu[$_text[i], _word, XOR, $_text[i]]
        #endif
    #endif
.end
#endm

#macro _hash_chunk()
    _get_input()
    _copy($_text, 0, $$_input, 0, _CHUNK_WORDS)
    _prefetch_input()
    _hash()
#endm

// ---- After it

#macro _finish_hash()
.begin
    .reg $_state[6]
    .sig _finished
    #if (_KEYED_HASH)
        _copy($_state, 0, _outer, 0, _SHA1_WORDS)
        immed[$_state[_SHA1_WORDS], 64]
        crypto[hmac, $_state[0], crypto_slot, 0, 3], sig_done[_finished]
    #else
        crypto[read_hash, $_state[0], crypto_slot, HASH_FINISH, 3], sig_done[_finished]
    #endif
    ctx_arb[_finished]
    _copy(_digest, 0, $_state, 0, _SHA1_WORDS)
.end
#endm

#macro _write_digest()
    _copy($$_output, 0, _digest, 0, _SHA1_WORDS)
    immed[$$_output[_SHA1_WORDS], 0]
    _transfer(_DRAM, write, $$_output[0], _target, 0, _OUTPUT_WORDS)
#endm

#macro _start_thread()
.begin
    .reg _thread _channel
    local_csr_rd[ACTIVE_CTX_STS]
    immed[_thread, 0]
    alu[_thread, _thread, AND, 0xff]
    alu_shf[_descriptor, --, B, _thread, <<6]
    alu_shf[_channel, _CHANNEL_MASK, AND, _thread, >>3]
    alu_shf[_descriptor, _descriptor, OR, _channel, <<_CHANNEL_SHIFT]
    #if (_WRITES)
        _start_io(_thread)
    #endif
    _each_table(_preload_base)
    find_slot()
.end
#endm

#if (_MAC)
    #include <lib/tag.uc>
#endif
#define_eval _UNITS (_CHUNK / 8)
#define _MOST_UNITS max_/**/_UNITS
.reg $_text[_CHUNK_WORDS]

    _start_thread()
_flow#:
    _read_descriptor()
    .if (_left != 0)
        _open_flow()
    .endif
    _fill_slot()
    .while (_left != 0)
        _measure_chunk()
        #if (!_WRITES)
            _hash_chunk()
        #elif (_MODE_CTR)
            _counter_chunk()
        #else
            _chain_chunk()
        #endif
    .endw
    #if (_KEYED_HASH || _MODE_HASH)
        _finish_hash()
    #endif
    release_slot()
    #if (_MAC)
        _finish_with_tag(_digest, _SHA1_WORDS)
    #elif (!_WRITES)
        _write_digest()
    #endif
    #if (_MORE_FLOWS)
        alu[--, --, B, _descriptor]
        bne[_flow#]
    #endif
    #if (_WRITES)
        _await_output()
    #endif
    ctx_arb[kill]
