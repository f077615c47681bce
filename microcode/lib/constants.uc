// Constants. An operand holds 8 bits and `immed` 16, so a whole word takes two instructions each time
// it is needed. `preload` has the loader leave it in a register instead, while _PRELOADS last.

#define_eval _PRELOADED 0

#macro _split_constant(value)
    #define_eval _HIGH (((value) >> 16) & 0xffff)
    #define_eval _LOW ((value) & 0xffff)
#endm

// Loads any 32-bit value into a general register, in one instruction where it can.
#macro load_constant(dest, value)
    _split_constant(value)
    #if (_HIGH == 0)
        immed[dest, _LOW]
    #elif (_LOW == 0)
        immed[dest, _HIGH, <<16]
    #elif ((_HIGH < 256) && ((_LOW & 0xff) == 0))
        immed[dest, ((_HIGH << 8) | (_LOW >> 8)), <<8]
    #elif (_HIGH == 0xffff)
        immed[dest, (0xffff0000 | _LOW)]
    #else
        immed[dest, _LOW]
        immed_w1[dest, _HIGH]
    #endif
#endm

// dest = source op value. A preloaded value sits in one absolute register for all threads, so every
// source that meets the same value must be in the same bank.
#macro constant_alu(dest, source, op, value)
.begin
    .reg _constant
    _find_constant(_constant, value)
    alu[dest, source, op, _CONSTANT]
.end
#endm

// Sets _CONSTANT to an operand for a value: an immediate, a preloaded register, or else `spare`.
#macro _find_constant(spare, value)
    _split_constant(value)
    #if ((_HIGH == 0) && (_LOW < 256))
        #define_eval _CONSTANT _LOW
    #else
        #define_eval _NUMBER ((_HIGH << 16) | _LOW)
        #define_eval _ID '_HIGH/**/_/**/_LOW'
        #ifndef _HAVE_/**/_ID
            #if (_PRELOADED < _PRELOADS)
                #define_eval _HAVE_/**/_ID 1
                #define_eval _PRELOADED (_PRELOADED + 1)
                .reg global volatile @_constant_/**/_ID
                .init @_constant_/**/_ID _NUMBER
            #endif
        #endif
        #ifdef _HAVE_/**/_ID
            #define_eval _CONSTANT '@_constant_/**/_ID'
        #else
            load_constant(spare, value)
            #define_eval _CONSTANT 'spare'
        #endif
    #endif
#endm

// Declares the register `name`, holding a value, for instructions that take no absolute register:
// shifts, ld_field and commands. A preloaded one costs every thread a register. One name, one value.
#macro constant_register(name, value)
    #if (_IN_MAC_HASH)          // a global register could have the name of one of the cipher's
        .reg name
        load_constant(name, value)
    #elif (!defined(_HAVE_/**/name))
        #if (_PRELOADED < _PRELOADS)
            #define_eval _HAVE_/**/name 1
            #define_eval _PRELOADED (_PRELOADED + 8)
            .reg global volatile name
            #define_eval _NUMBER (value)
            .init name _NUMBER
        #else
            .reg name
            load_constant(name, value)
        #endif
    #endif
#endm
