// Round keys. A kernel reads the table K from start to end for each block, each word once.
//
//   registers      the next word is a register, known when assembling
//   local memory   pointer 1 steps through K, so a word costs nothing to fetch
//   elsewhere      key_fetch() reads words into transfer registers, and the first use waits for them

#define_eval _KEYS_LEFT 0           // fetched, and not yet used
#define_eval _KEY_INDEX 0           // of the next word, in its registers
#define_eval _KEYS_IN_FLIGHT 0

#if (_THREAD_KEYS)
    #include "thread_keys.uc"
#elif (defined(_TIER_K))
    #if (_TIER_K == _REGISTERS)
        .reg volatile @_round_key[_WORDS_K]
        .set @_round_key
    #elif (_TIER_K != _LOCAL)
        .reg _key_address
        .reg read $_round_key[8]
        .xfer_order $_round_key
        .sig _keys_arrived
    #endif
#endif

// Asks for the next 2, 4, 6 or 8 words. Call it early: with `async` they arrive in the background.
#macro key_fetch(count)
    #ifndef _TIER_K
        #error "key_fetch: the algorithm's schedule returns no K"
    #elif (_KEYS_LEFT)
        #error "key_fetch: words of the last fetch are still unused"
    #elif (((count) < 2) || ((count) > 8) || ((count) & 1))
        #error "key_fetch: the count must be 2, 4, 6 or 8"
    #elif (_TIER_K > _LOCAL)
        _read_keys(count)
    #endif
    #define_eval _KEYS_LEFT (count)
#endm

// dest = source op (the next word). source is a general register.
#macro key_alu(dest, source, op)
    _next_key()
    alu[dest, source, op, _KEY]
#endm

// mul65537 by the next word.
#macro key_mul65537(dest, source)
    #if (HAS_MULMOD)
        _next_key()
        mulmod[dest, source, _KEY]
    #else
    .begin
        .reg _subkey
        key_load(_subkey)
        mul65537(dest, source, _subkey)
    .end
    #endif
#endm

// Sets _KEY to an operand for the next word, which must be used exactly once.
#macro _next_key()
    #if (_KEYS_LEFT == 0)
        #error "a round key is used that no key_fetch asked for"
        #define_eval _KEY 0
    #elif (_TIER_K == _LOCAL)
        #define_eval _KEY '*l$index1++'
    #elif (_THREAD_KEYS)
        _find_thread_key(_KEY_INDEX)
    #elif (_TIER_K == _REGISTERS)
        #define_eval _KEY '@_round_key[_KEY_INDEX]'
    #else
        #if (_KEYS_IN_FLIGHT)
            ctx_arb[_keys_arrived]
            #define_eval _KEYS_IN_FLIGHT 0
        #endif
        #define_eval _KEY '$_round_key[_KEY_INDEX]'
    #endif
    #define_eval _KEY_INDEX (_KEY_INDEX + 1)
    #define_eval _KEYS_LEFT (_KEYS_LEFT - 1)
#endm

// dest = the next word.
#macro key_load(dest)
    key_alu(dest, --, B)
#endm

// Without `burst`, each unit of the tier takes a command of its own.
#macro _read_keys(count)
    #if (_OPT_BURST)
        #define_eval _KEY_STEP (count)
    #else
        #define_eval _KEY_STEP (1 + (_TIER_K == _DRAM))
    #endif
    #define_eval _KEY_INDEX 0
    #while (_KEY_INDEX < (count))
        #if (OPT_ASYNC && (_KEY_INDEX + _KEY_STEP == (count)))
            _issue(_TIER_K, read, $_round_key[_KEY_INDEX], _key_address, (4 * _KEY_INDEX), _KEY_STEP, _keys_arrived)
            #define_eval _KEYS_IN_FLIGHT 1
        #elif (OPT_ASYNC && (_TIER_K == _SRAM))         // one channel answers in order, so only the last signals
            sram[read, $_round_key[_KEY_INDEX], _key_address, (4 * _KEY_INDEX), 1]
        #elif (OPT_ASYNC && (_TIER_K == _SCRATCH))
            scratch[read, $_round_key[_KEY_INDEX], _key_address, (4 * _KEY_INDEX), 1]
        #else
            _transfer(_TIER_K, read, $_round_key[_KEY_INDEX], _key_address, (4 * _KEY_INDEX), _KEY_STEP)
        #endif
        #define_eval _KEY_INDEX (_KEY_INDEX + _KEY_STEP)
    #endloop
    alu[_key_address, _key_address, +, (4 * (count))]
    #define_eval _KEY_INDEX 0
#endm

// Goes back to the first word. This runs after each block, so that the I/O covers the pointer's delay.
#macro _rewind_keys()
    #define_eval _KEY_INDEX 0
    #ifdef _TIER_K
        #if (_TIER_K == _LOCAL)
        .begin
            .reg _spare
            _find_start(_spare, K, 0, 255)
            local_csr_wr[ACTIVE_LM_ADDR_1, _START]
        .end
        #elif ((_TIER_K > _LOCAL) && _HELD_K)
            move(_key_address, _base_K)
        #elif (_TIER_K > _LOCAL)
            load_constant(_key_address, _BASE_K)
        #endif
    #endif
#endm
