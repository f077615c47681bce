// Triple DES: three passes of DES, whose direction is only a matter of the order of their round keys.
// Between two passes the final and initial permutations cancel, so they run once each.

#include "des/rounds.uc"

#macro des_pass(halves)
.begin
    .reg old_left
    rounds(8, des_two_rounds, halves)
    move(old_left, halves[0])
    move(halves[0], halves[1])
    move(halves[1], old_left)
.end
#endm

#macro encrypt_block(block)
.begin
    .reg state[2]
    des_permute_in(state, block)
    loop(3, des_pass, state)        // the control store cannot hold all 48 rounds written out
    des_permute_out(block, state[0], state[1])
.end
#endm

#macro decrypt_block(block)
    encrypt_block(block)
#endm
