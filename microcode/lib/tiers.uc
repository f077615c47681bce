// Addressing a table in any tier. The planner describes each table x with these:
//
//   _TIER_x    where it is
//   _BITS_x    the width of an index
//   _SCALE_x   log2 of the bytes between entries: 0 for packed bytes, 2 for words, 3 for RDRAM's 8 bytes
//   _PACKED_x  1 if an entry is smaller than what its tier moves
//   _WORDS_x   its size
//   _OWN_x     1 if each flow has a copy, whose address comes with the flow
//   _BASE_x    otherwise, its address
//   _HELD_x    1 if its address is kept in the register _base_x
//   _ROUND_x   1 if its address is a multiple of its size, so that OR can stand for +
//   _MIRRORS_x 0, or the number of SRAM channels if each has a copy. _BASE_x is then the first copy's address,
//              the next is 2^_APART_x bytes further on, and _TURN_x makes tables start on different channels.
//
// Every tier ignores the address bits below its own unit. That saves masking an index.

#macro _declare_base(table)
    #if (_HELD_/**/table)
        .reg _base_/**/table
    #endif
#endm
_each_table(_declare_base)

// Each thread runs this for each table, before it uses any.
#macro _preload_base(table)
    #if (_HELD_/**/table && !_OWN_/**/table)
        load_constant(_base_/**/table, _BASE_/**/table)
    #endif
    #if (_MIRRORS_/**/table)
        _pick_mirror(_base_/**/table, _MIRRORS_/**/table, _APART_/**/table, _TURN_/**/table)
    #endif
#endm

// The threads of an ME take the channels in turn, and each ME starts one further on than the last.
#macro _pick_mirror(base, channels, apart, turn)
.begin
    .reg _status _me _channel
    local_csr_rd[ACTIVE_CTX_STS]
    immed[_status, 0]
    alu_shf[_me, 31, AND, _status, >>3]
    alu_shf[_channel, (_CONTEXTS - 1), AND, _status, >>(_CONTEXTS == 4)]
    alu[_channel, _channel, +, _me]
    alu[_channel, _channel, +, ((turn) % (channels))]
    #if ((channels) & ((channels) - 1))
    wrap#:
        alu[_channel, _channel, -, channels]
        bge[wrap#]
        alu[_channel, _channel, +, channels]
    #else
        alu[_channel, _channel, AND, ((channels) - 1)]
    #endif
    alu_shf[base, base, OR, _channel, <<apart]
.end
#endm

// Sets _START to an operand for the address of entry `first`: an immediate if it is at most `limit`,
// the table's register, or else `spare`.
#macro _find_start(spare, table, first, limit)
    #if (_HELD_/**/table && ((first) == 0))
        #define_eval _START '_base_/**/table'
    #elif (_OWN_/**/table || _MIRRORS_/**/table)
        load_constant(spare, ((first) << _SCALE_/**/table))
        alu[spare, spare, +, _base_/**/table]
        #define_eval _START 'spare'
    #else
        #define_eval _START (_BASE_/**/table + ((first) << _SCALE_/**/table))
        #if ((_START < 0) || (_START > limit))
            load_constant(spare, _START)
            #define_eval _START 'spare'
        #endif
    #endif
#endm

// The byte offset of the entry that `bits` bits of `word` index, from bit `low` up.
#macro _entry_offset(offset, table, word, low, bits)
    #if ((low) + (bits) == 32)
        alu_shf[offset, --, B, word, >>(32 - (bits) - _SCALE_/**/table)]
    #else
        alu_shf[offset, --, B, word, <<(32 - (low) - (bits))]
        alu_shf[offset, --, B, offset, >>(32 - (bits) - _SCALE_/**/table)]
    #endif
#endm

// The whole address of an entry in local memory, whose pointer has no adder.
#macro _local_address(address, table, word, low, bits, first)
    #if (!_OWN_/**/table && (_BASE_/**/table == 0) && ((first) == 0))
        _entry_offset(address, table, word, low, bits)
    #else
    .begin
        .reg _index _spare
        _find_start(_spare, table, first, 255)
        #if (_ROUND_/**/table && ((low) + (bits) < 32))
            alu_shf[_index, --, B, word, <<(32 - (low) - (bits))]
            alu_shf[address, _START, OR, _index, >>(32 - (bits) - _SCALE_/**/table)]
        #else
            _entry_offset(_index, table, word, low, bits)
            alu[address, _START, +, _index]
        #endif
    .end
    #endif
#endm

// Starts a read or write of `words` words. RDRAM counts in pairs of words, and rounds up.
#macro _issue(tier, operation, xfer, base, offset, words, signal)
    #if (tier == _SCRATCH)
        scratch[operation, xfer, base, offset, words], sig_done[signal]
    #elif (tier == _SRAM)
        sram[operation, xfer, base, offset, words], sig_done[signal]
    #else
        dram[operation, xfer, base, offset, (((words) + 1) / 2)], sig_done[signal]
    #endif
#endm

// The same, sleeping until it is done. ctx_swap cannot wait for RDRAM's pair of signals.
#macro _transfer(tier, operation, xfer, base, offset, words)
.begin
    .sig _done
    #if (tier == _SCRATCH)
        scratch[operation, xfer, base, offset, words], ctx_swap[_done]
    #elif (tier == _SRAM)
        sram[operation, xfer, base, offset, words], ctx_swap[_done]
    #else
        _issue(_DRAM, operation, xfer, base, offset, words, _done)
        ctx_arb[_done]
    #endif
.end
#endm

// How far a packed byte is from the low end of its big-endian word.
#macro _byte_shift(shift, address)
    alu_shf[shift, 24, AND~, address, <<3]
#endm

#macro _extract_byte(dest, word, shift)
    alu[--, shift, OR, 0]
    alu_shf[dest, 0xff, AND, word, >>indirect]
#endm

// Picks a packed entry out of the words that memory returned: one, or two from RDRAM.
#macro _unpack(dest, table, word, next_word, offset)
    #if (_TIER_/**/table == _DRAM)
        br_bclr[offset, 2, picked#], defer[1]
        move(dest, word)
        move(dest, next_word)
    picked#:
        #define_eval _PICKED 'dest'
    #else
        #define_eval _PICKED 'word'
    #endif
    #if (_SCALE_/**/table == 0)
    .begin
        .reg _shift
        _byte_shift(_shift, offset)
        _extract_byte(dest, _PICKED, _shift)
    .end
    #endif
#endm
