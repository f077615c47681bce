// Moving single bits. Bit 0 is the least significant.

// Shifts dest left by `places`, or by one, and puts a bit of source at its low end.
#macro append_bit(dest, source, bit)
    append_bit(dest, source, bit, 1)
#endm

#macro append_bit(dest, source, bit, places)
.begin
    .reg _bit
    alu_shf[_bit, 1, AND, source, >>(bit)]
    alu_shf[dest, _bit, OR, dest, <<(places)]
.end
#endm

// A permutation is listed first, which costs no instructions, and then applied. The list is kept as the
// six maps of xbox: map n has the source's bit numbers for bits 6n to 6n + 5 of the result, five bits each.
#define_eval _BITS_LISTED 0

// Names the source's bit for the next bit of the result, from the top down.
#macro permute_bit(bit)
    #define_eval _MAP_NOW ((31 - _BITS_LISTED % 32) / 6)
    #if ((_BITS_LISTED == 0) || (_BITS_LISTED % 6 == 2))
        #define_eval _MAP/**/_MAP_NOW (bit)
    #else
        #define_eval _MAP/**/_MAP_NOW ((_MAP/**/_MAP_NOW << 5) | (bit))
    #endif
    #define_eval _BITS_LISTED (_BITS_LISTED + 1)
#endm

// dest = the 32 bits of source that were just listed. dest is a general register other than source.
#macro permute(dest, source)
    #if (_BITS_LISTED != 32)
        #error "permute: list exactly 32 bits with permute_bit first"
    #elif (!HAS_XBOX)
        _permute_bit_by_bit(dest, source)
    #elif (_PRELOADED + 6 <= _PRELOADS)
        _gather(xbox, dest, source, _MAP5)
        #for _GROUP [4, 3, 2, 1, 0]
            _gather(xbox_append, dest, source, _MAP/**/_GROUP)
        #endloop
    #else
    .begin
        .reg _six       // xbox_append cannot follow the instructions that load its map
        _gather(xbox, dest, source, _MAP5)
        #for _GROUP [4, 3, 2, 1, 0]
            _gather(xbox, _six, source, _MAP/**/_GROUP)
            alu_shf[dest, _six, OR, dest, <<6]
        #endloop
    .end
    #endif
    #define_eval _BITS_LISTED 0
#endm

#macro _gather(instruction, dest, source, map)
.begin
    .reg _spare
    _find_constant(_spare, map)
    instruction[dest, source, _CONSTANT]
.end
#endm

#macro _permute_bit_by_bit(dest, source)
    .set dest           // whatever it holds is shifted out
    #define_eval _PLACE 31
    #repeat (32)
        #define_eval _MAP_NOW (_PLACE / 6)
        append_bit(dest, source, ((_MAP/**/_MAP_NOW >> (_PLACE % 6 * 5)) & 31))
        #define_eval _PLACE (_PLACE - 1)
    #endloop
#endm
