// What GCM and ChaCha20-Poly1305 share. Each XORs the text with a keystream, and makes a tag by absorbing
// pieces of 16 bytes: the associated data, the ciphertext, and then the lengths of the two. In RDRAM:
//
//   input     the associated data, in whole pieces; the text, in whole chunks; to decrypt, the tag
//   output    the text, in whole chunks; then the tag, or after decrypting a word that is 1 if it was right
//
// The descriptor's length is the text's own, to the byte. The mode defines _mix_in(piece), and the
// program _finish_with_tag(tag, words), as tag.uc does.

#define _LATE_INPUT 1
#define _CALLS_OUTSIDE_LOOP      // the tag takes a block of keystream

.reg _block[_BLOCK_WORDS]
.reg _length                // of the text
.reg _piece[4] _valid       // what is to be absorbed, and how many bytes from its start on are real

#macro _absorb()
    _call(_absorb#)
#endm

// The body of that subroutine. A last piece is filled up with zeros, not with the keystream that follows it.
#macro _absorb_and_return()
    alu[_valid, _valid, -, 16]
    blt[partial#]
whole#:
    _mix_in(_piece)
    _await_own_writes(5)    // returning, and getting this far again
    rtn[_return]
partial#:
.begin
    .reg _bits _ones
    alu[_bits, 0, -, _valid]
    alu_shf[_bits, --, B, _bits, <<3]
    alu[_ones, --, ~B, 0]
    #for _I [3, 2, 1, 0]
        alu[_bits, _bits, -, 32]            // the A operand sets the next instruction's shift
        alu_shf[_piece[_I], _piece[_I], AND, _ones, <<indirect]
        br_bset[_bits, 31, whole#]
        immed[_piece[_I], 0]
    #endloop
    br[whole#]
.end
#endm

// For what lies before and after the text, when its registers are free.
#macro _read_piece()
    _transfer(_DRAM, read, $$_input[0], _source, 0, 4)
#endm

// Absorbs the associated data, and leaves the text for the loop, as whole blocks.
#macro _start_message()
    #if (_AAD_BYTES)
        load_constant(_valid, _AAD_BYTES)
    again#:
        _read_piece()
        alu[_source, _source, +, 16]
        #for _I [0, 1, 2, 3]
            move(_piece[_I], $$_input[_I])
        #endloop
        _absorb()
        alu[--, --, B, _valid]
        bgt[again#]
    #endif
    move(_length, _left)
    alu[_left, _left, +, (_BLOCK - 1)]
    alu[_left, _left, AND~, (_BLOCK - 1)]
#endm

// _valid = the bytes of text from the start of this block on
#macro _count_valid()
    alu[_valid, 0, -, _length]
    alu[_valid, _valid, AND, (_BLOCK - 1)]
    alu[_valid, _left, -, _valid]
#endm

#macro _absorb_lengths()
    immed[_valid, 16]
    _absorb()
#endm

#macro _finish_message(tag)
    _finish_with_tag(tag, 4)
#endm
