// AES (FIPS 197), with five tables of 256 words.
//
// The state is four big-endian words, one for each column. T0 to T3 each merge SubBytes with one
// column of the MixColumns matrix, so a new column is four look-ups XORed together. ShiftRows is only
// a matter of which old column supplies each byte. The last round has no MixColumns, and uses T4:
// the S-box, repeated in all four bytes.
//
// Decryption has the same shape. The host supplies the inverse tables, and the keys in reverse order.

#macro aes_upper_rows(column, row0, row1, row2, row3)
    lookup(column, B, T0, row0, 24)
    lookup(column, XOR, T1, row1, 16)
#endm

#macro aes_lower_rows(column, op, row2, row3)
    lookup(column, op, T2, row2, 8)
    lookup(column, XOR, T3, row3, 0)
#endm

#macro aes_column(column, row0, row1, row2, row3)
    aes_upper_rows(column, row0, row1, row2, row3)
    aes_lower_rows(column, XOR, row2, row3)
#endm

#macro aes_last_column(column, row0, row1, row2, row3)
    lookup(column, B, T4, row0, 24)
    lookup(column, byte2, T4, row1, 16)
    lookup(column, byte1, T4, row2, 8)
    lookup(column, byte0, T4, row3, 0)
#endm

#macro aes_add_round_key(state, columns)
    key_alu(state[0], columns[0], XOR)
    key_alu(state[1], columns[1], XOR)
    key_alu(state[2], columns[2], XOR)
    key_alu(state[3], columns[3], XOR)
#endm

#macro aes_columns(mixed, state, make_column)
    #if (DECRYPT)       // row r moves r columns to the right
        make_column(mixed[0], state[0], state[3], state[2], state[1])
        make_column(mixed[1], state[1], state[0], state[3], state[2])
        make_column(mixed[2], state[2], state[1], state[0], state[3])
        make_column(mixed[3], state[3], state[2], state[1], state[0])
    #else               // row r moves r columns to the left
        make_column(mixed[0], state[0], state[1], state[2], state[3])
        make_column(mixed[1], state[1], state[2], state[3], state[0])
        make_column(mixed[2], state[2], state[3], state[0], state[1])
        make_column(mixed[3], state[3], state[0], state[1], state[2])
    #endif
    lookups_done()
#endm

#macro aes_round(state, make_column)
.begin
    .reg mixed[4]
    key_fetch(4)
    aes_columns(mixed, state, make_column)
    aes_add_round_key(state, mixed)
.end
#endm

#macro aes_full_round(state)
    #if (FORK_JOIN)
        aes_forked_round(state)
    #else
        aes_round(state, aes_column)
    #endif
#endm

#macro encrypt_block(state)
    key_fetch(4)
    aes_add_round_key(state, state)
    rounds((ROUNDS - 1), aes_full_round, state)
    aes_round(state, aes_last_column)
#endm

#macro decrypt_block(state)
    encrypt_block(state)
#endm

// ---- Fork-join. The main ME has T0 and T1 in its local memory, and its partner has T2 and T3.
// Each makes half of every column. The last round needs neither pair, so the main ME does it alone.

#macro aes_forked_round(state)
.begin
    .reg mixed[4]
    #for COLUMN [0, 1, 2, 3]
        move(FORKED(COLUMN), state[COLUMN])
    #endloop
    fork()
    key_fetch(4)
    aes_columns(mixed, state, aes_upper_rows)
    join()
    #for COLUMN [0, 1, 2, 3]
        alu[mixed[COLUMN], mixed[COLUMN], XOR, REPLY(COLUMN)]
    #endloop
    aes_add_round_key(state, mixed)
.end
#endm

#macro aes_partner_column(column, row0, row1, row2, row3)
    aes_lower_rows(column, B, row2, row3)
#endm

#macro aes_partner_round(state)
.begin
    .reg mixed[4]
    await_fork()
    #for COLUMN [0, 1, 2, 3]
        move(state[COLUMN], FORKED(COLUMN))
    #endloop
    aes_columns(mixed, state, aes_partner_column)
    #for COLUMN [0, 1, 2, 3]
        move(REPLY(COLUMN), mixed[COLUMN])
    #endloop
    reply(4)
.end
#endm

#macro partner_block()
.begin
    .reg state[4]
    rounds((ROUNDS - 1), aes_partner_round, state)
.end
#endm
