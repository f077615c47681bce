// XTEA in output feedback, as an example of a stream cipher of your own. Its key schedule is in ofb.py.
//
// Each block of keystream is the encryption of the one before, and the first is that of the IV.

.reg feedback[2]        // a register that is declared here keeps its value from block to block

#macro half_round(target, source)
.begin
    .reg left right mix
    alu_shf[left, --, B, source, <<4]
    alu_shf[right, --, B, source, >>5]
    alu[mix, left, XOR, right]
    alu[mix, mix, +, source]
    key_alu(mix, mix, XOR)              // mix ^= the next word of K, wherever K is
    alu[target, target, +, mix]
.end
#endm

#macro whole_round(words)
    key_fetch(2)
    half_round(words[0], words[1])
    half_round(words[1], words[0])
#endm

// Once for each flow.
#macro stream_start(iv)
    move(feedback[0], iv[0])
    move(feedback[1], iv[1])
#endm

// Puts the next keystream in `block`. The library XORs it with the data.
#macro stream_block(block)
    rounds(ROUNDS, whole_round, feedback)
    move(block[0], feedback[0])
    move(block[1], feedback[1])
#endm
