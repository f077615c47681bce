// DES: a permutation, sixteen rounds, an exchange of the halves, and the inverse permutation.
// Decryption is the same, with the round keys in reverse order.

#include "des/rounds.uc"

#macro encrypt_block(block)
.begin
    .reg state[2]
    des_permute_in(state, block)
    rounds(8, des_two_rounds, state)
    des_permute_out(block, state[1], state[0])
.end
#endm

#macro decrypt_block(block)
    encrypt_block(block)
#endm
