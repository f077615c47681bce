// Sets _KEY to an operand for the next round key that the multiplier's steps can each read.
// A key in a register is used where it is. Any other is copied to `spare`.
#macro key_as_factor(spare)
    #if (_TIER_K == _REGISTERS)
        _next_key()
    #else
        key_load(spare)
        #define_eval _KEY 'spare'
    #endif
#endm
