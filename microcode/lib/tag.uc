// The end of a flow that has a tag. Encryption writes the tag after the text's last chunk. Decryption finds
// it after the input's last chunk, and writes a word that is 1 if it was right, and 0 if not.
//
// The tag passes through the registers of the text, so it may take several commands.

// Sets _PART to the words of a tag that one command moves, from word _TAG_AT on.
#macro _find_part(words)
    #define_eval _PART ((words) - _TAG_AT)
    #if (_PART > _CHUNK / 4)
        #define_eval _PART (_CHUNK / 4)
    #endif
#endm

#macro _give_tag_word(tag, i)
    move($$_output[i], tag[(_TAG_AT + i)])
#endm

#macro _write_tag(tag, words)
    #define_eval _TAG_AT 0
    #while (_TAG_AT < (words))
        _find_part(words)
        #if (_TAG_AT)
            alu[_target, _target, +, _CHUNK]
        #endif
        _await_output()
        _each_word(_PART, _give_tag_word, tag)
        #if (_PART % 2)                     // RDRAM takes words in pairs
            move($$_output[_PART], 0)
        #endif
        _write_bytes((4 * (_PART + _PART % 2)))
        #define_eval _TAG_AT (_TAG_AT + _PART)
    #endloop
#endm

#macro _compare_tag_word(tag, i)
    #if (_TAG_AT + i == 0)
        alu[_wrong, tag[0], XOR, $$_input[0]]
    #else
        alu[tag[(_TAG_AT + i)], tag[(_TAG_AT + i)], XOR, $$_input[i]]
        alu[_wrong, _wrong, OR, tag[(_TAG_AT + i)]]
    #endif
#endm

// Every word is compared, so the time does not tell a forger how much of a tag was right.
#macro _check_tag(tag, words)
.begin
    .reg _wrong _zero
    #define_eval _TAG_AT 0
    #while (_TAG_AT < (words))
        _find_part(words)
        _transfer(_DRAM, read, $$_input[0], _source, (4 * _TAG_AT), _PART)
        _each_word(_PART, _compare_tag_word, tag)
        #define_eval _TAG_AT (_TAG_AT + _PART)
    #endloop
    _await_output()
    immed[_zero, 0]
    move($$_output[1], 0)
    alu[--, 0, -, _wrong]                   // carries only if no bit is wrong
    alu[$$_output[0], _zero, +carry, 0]
    _write_bytes(8)
.end
#endm

// `tag` is an array of general registers, in memory's byte order. Its values are lost.
#macro _finish_with_tag(tag, words)
    #if (_CHECK_TAG)
        _check_tag(tag, words)
    #else
        _write_tag(tag, words)
    #endif
#endm
