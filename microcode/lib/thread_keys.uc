// A thread's round keys, kept in its own registers for as long as its flow lasts.
//
// Local memory is wanted for tables, and no shared memory is fast enough to send sixteen MEs their keys
// for every block. But a kernel at flow level leaves three register files almost unused, and an operand
// from any of them costs no more than a general register. K waits in SRAM, and is read once a flow.

#include "own_neighbours.uc"

#undef _TIER_K
#define _TIER_K _REGISTERS      // as far as the rounds can tell

#macro _give_keys_to(file, room)
    #define_eval _KEYS_IN_/**/file (_WORDS_K - _KEYS_HOUSED)
    #if (_KEYS_IN_/**/file > (room))
        #define_eval _KEYS_IN_/**/file (room)
    #endif
    #define_eval _FIRST_IN_/**/file _KEYS_HOUSED
    #define_eval _KEYS_HOUSED (_KEYS_HOUSED + _KEYS_IN_/**/file)
#endm

// The files are filled in this order. With four contexts, SRAM cannot be read into the D registers.
#define_eval _KEYS_HOUSED 0
#if (_MODE_GCM)             // it has seven words of state, and may read two entries of its table at a time
    _give_keys_to(S, (128 / _CONTEXTS - 8 * (_TIER_GHASH != _LOCAL)))
    _give_keys_to(N, (128 / _CONTEXTS - 7))
#else
    _give_keys_to(S, (128 / _CONTEXTS))
    _give_keys_to(N, (128 / _CONTEXTS))
#endif
_give_keys_to(D, ((_CONTEXTS == 8) * (16 - _CHUNK / 4)))
_give_keys_to(G, _WORDS_K)

.reg read $_key[_KEYS_IN_S]
#if (_KEYS_IN_N)
    .reg n$_key[_KEYS_IN_N]
#endif
#if (_KEYS_IN_D)
    .reg read $$_key[_KEYS_IN_D]
#endif
#if (_KEYS_IN_G)
    .reg _key[_KEYS_IN_G]
#endif

// Sets _KEY to the register that holds word i of K.
#macro _find_thread_key(i)
    #if ((i) < _FIRST_IN_N)
        #define_eval _KEY '$_key[i]'
    #elif ((i) < _FIRST_IN_D)
        #define_eval _KEY 'n$_key[(i - _FIRST_IN_N)]'
    #elif ((i) < _FIRST_IN_G)
        #define_eval _KEY '$$_key[(i - _FIRST_IN_D)]'
    #else
        #define_eval _KEY '_key[(i - _FIRST_IN_G)]'
    #endif
#endm

// Reads `count` words of K, from word `first`. One channel answers in order, so only the last read signals.
#macro _read_thread_keys(registers, first, count)
.begin
    .reg _address
    constant_alu(_address, _key_address, +, (4 * (first)))
    #define_eval _READ 0
    #while ((count) - _READ > 8)
        sram[read, registers[_READ], _address, (4 * _READ), 8]
        #define_eval _READ (_READ + 8)
    #endloop
    _transfer(_SRAM, read, registers[_READ], _address, (4 * _READ), ((count) - _READ))
.end
#endm

// Memory cannot write these registers, so their words pass through the S registers.
#macro _move_thread_keys(registers, first, count)
    #define_eval _MOVED 0
    #while (_MOVED < (count))
        #if (_MOVED % _KEYS_IN_S == 0)
            #define_eval _BATCH ((count) - _MOVED)
            #if (_BATCH > _KEYS_IN_S)
                #define_eval _BATCH _KEYS_IN_S
            #endif
            _read_thread_keys($_key, ((first) + _MOVED), _BATCH)
        #endif
        move(registers[_MOVED], $_key[(_MOVED % _KEYS_IN_S)])
        #define_eval _MOVED (_MOVED + 1)
    #endloop
#endm

#macro _load_thread_keys()
.begin
    .reg _key_address
    #if (_HELD_K)
        move(_key_address, _base_K)
    #else
        load_constant(_key_address, _BASE_K)
    #endif
    _move_thread_keys(n$_key, _FIRST_IN_N, _KEYS_IN_N)
    _move_thread_keys(_key, _FIRST_IN_G, _KEYS_IN_G)
    #if (_KEYS_IN_D)
        _read_thread_keys($$_key, _FIRST_IN_D, _KEYS_IN_D)
    #endif
    _read_thread_keys($_key, 0, _KEYS_IN_S)
.end
#endm
