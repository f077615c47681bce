// HMAC (RFC 2104): hash(key ^ outer pad, hash(key ^ inner pad, message)), with the key filled out to a block.
//
// The table PADS has two halves, inner and outer. If the host can work out the hash's state after each keyed
// block, _PAD_STATES is 1 and it holds those. Otherwise it holds the blocks, and every flow hashes them.
//
// The hash's digest has _HMAC_WORDS words, and its block _HMAC_BLOCK bytes. The file that includes this one
// declares _state, and defines:
//
//   _begin_hash()        the hash's own start
//   _point_at_block()    makes _BLOCK_WORD(i) reach word i of the thread's block, in the hash's byte order
//   _compress()          hashes that block
//
// The thread's block has 16 words. A hash with a longer one takes it in parts, with a _compress() for each.

#if (!_PAD_STATES)
    #include "own_neighbours.uc"
#endif

#define_eval _HMAC_BLOCK_WORDS (_HMAC_BLOCK / 4)

// Reads up to eight words of PADS, from word `first`, into dest from word `at`.
#macro _read_pads(dest, at, first, count)
.begin
    .reg _address
    .reg read $_pad[8]
    .xfer_order $_pad
    #if (_HELD_PADS)
        alu[_address, _base_PADS, +, (4 * (first))]
    #else
        load_constant(_address, (_BASE_PADS + 4 * (first)))
    #endif
    #if (_TIER_PADS == _LOCAL)
        local_csr_wr[ACTIVE_LM_ADDR_0, _address]
        _nops(_CSR_DELAY)
    #else
        _transfer(_TIER_PADS, read, $_pad[0], _address, 0, (count))
    #endif
    #for _I [0, 1, 2, 3, 4, 5, 6, 7]
        #if ((_I < (count)) && (_TIER_PADS == _LOCAL))
            move(dest[((at) + _I)], *l$index0++)
        #elif (_I < (count))
            move(dest[((at) + _I)], $_pad[_I])
        #endif
    #endloop
.end
#endm

// Sets _state to that of a hash which has had its keyed block: 0 for the inner, and 1 for the outer.
#macro _start_keyed(half)
    #define_eval _AT 0
    #if (!_PAD_STATES || (_HMAC_BLOCK > 64))        // it then also has a count of parts to reset
        _begin_hash()
    #endif
    #if (_PAD_STATES)
        #while (_HMAC_WORDS - _AT > 8)
            _read_pads(_state, _AT, (half * _WORDS_PADS / 2 + _AT), 8)
            #define_eval _AT (_AT + 8)
        #endloop
        _read_pads(_state, _AT, (half * _WORDS_PADS / 2 + _AT), (_HMAC_WORDS - _AT))
    #else
        #while (_AT < _HMAC_BLOCK_WORDS)
        .begin
            .reg _keyed[8]
            _read_pads(_keyed, 0, (half * _HMAC_BLOCK_WORDS + _AT), 8)
            _point_at_block()
            #for _I [0, 1, 2, 3, 4, 5, 6, 7]
                move(_BLOCK_WORD((_AT % 16 + _I)), _keyed[_I])
            #endloop
        .end
            #define_eval _AT (_AT + 8)
            #if (_AT % 16 == 0)
                _compress()
            #endif
        #endloop
    #endif
#endm

#macro _keep_digest_word(n, i)
    move(n$_inner[i], _state[i])
#endm

// The outer hash's last block: the inner digest, a one bit, zeros, and the bits that this hash has had.
#macro _outer_word(digest, i)
.begin
    .reg _value
    #define_eval _OUTER (_OUTER_AT + i)
    #if (_OUTER < _HMAC_WORDS)
        move(_BLOCK_WORD(i), digest[i])
    #elif (_OUTER == _HMAC_WORDS)
        load_constant(_value, (0x80 << 24 * !_HMAC_LITTLE_ENDIAN))
        move(_BLOCK_WORD(i), _value)
    #elif (_OUTER == _HMAC_BLOCK_WORDS - 1 - _HMAC_LITTLE_ENDIAN * (_HMAC_BLOCK / 32 - 1))
        load_constant(_value, (8 * _HMAC_BLOCK + 32 * _HMAC_WORDS))
        move(_BLOCK_WORD(i), _value)
    #else
        move(_BLOCK_WORD(i), 0)
    #endif
.end
#endm

#macro _fill_outer(digest, first)
    #define_eval _OUTER_AT first
    _point_at_block()
    _each_word(16, _outer_word, digest)
#endm

// Turns the inner digest in _state into the HMAC.
#macro _hash_inner_digest()
    #if (_PAD_STATES)
        _fill_outer(_state, 0)
        _start_keyed(1)
    #else
    .begin
        .reg n$_inner[_HMAC_WORDS]          // the general registers are the hash's, for the keyed block
        _each_word(_HMAC_WORDS, _keep_digest_word, 0)
        _await_own_writes(_HMAC_BLOCK_WORDS)
        _start_keyed(1)
        _fill_outer(n$_inner, 0)
    .end
    #endif
    _compress()
    #if (_HMAC_BLOCK > 64)
        _fill_outer(_state, 16)
        _compress()
    #endif
#endm
