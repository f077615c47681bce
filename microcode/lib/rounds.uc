// Repeating a round. UNROLL is the most copies of one body that the control store has room for:
// 1 without `unroll`, and otherwise as many as the planner found to fit.

// Runs the macro body(argument) `count` times. The body cannot know which round it is.
#macro rounds(count, body, argument)
    // The most copies in a loop of at least two trips, with the rounds left over written out after it.
    #if ((count) <= UNROLL)
        _copies(count, body, argument)
    #else
        #define_eval _COPIES ((count) / 2)
        #while (_COPIES + (count) % _COPIES > UNROLL)
            #define_eval _COPIES (_COPIES - 1)
        #endloop
        _loop(count, _COPIES, body, argument)
    #endif
#endm

// The same as a loop that is never unrolled, for a body too large to gain by it. count is 1 or more.
#macro loop(count, body, argument)
    _loop(count, 1, body, argument)
#endm

#macro _loop(count, copies, body, argument)
.begin
    .reg _trips
    _settle()
    #define_eval _KEY_INDEX_BEFORE _KEY_INDEX
    load_constant(_trips, ((count) / copies))
again#:
    _copies(copies, body, argument)
    _settle()
    alu[_trips, _trips, -, 1]
    bne[again#]
    #ifdef _TIER_K
        #if ((_TIER_K == _REGISTERS) && (_KEY_INDEX != _KEY_INDEX_BEFORE))
            #error "a loop cannot step through round keys that are in registers"
        #endif
    #endif
    _copies(((count) % copies), body, argument)
.end
#endm

#macro _copies(count, body, argument)
    #if ((count) > 0)
        #repeat (count)
            _settle()
            body(argument)
        #endloop
        _settle()
    #endif
#endm

// Calls action(n, i) for words 0 to count - 1.
#macro _each_word(count, action, n)
    #define_eval _WORD 0
    #while (_WORD < (count))
        action(n, _WORD)
        #define_eval _WORD (_WORD + 1)
    #endloop
#endm

// Nothing may be queued where paths meet. Unrolled rounds keep the same rule, so that a kernel which
// works unrolled also works as a loop.
#macro _settle()
    lookups_done()
    #if (_KEYS_LEFT)
        #error "a round, and the code before or after the rounds, must use every key word that it fetches"
        #define_eval _KEYS_LEFT 0
    #endif
#endm
