// Changing a table whose scope is "flow". Each macro has finished when it returns.

.reg _held_offset _held_shift   // of the entry that table_hold() read. In local memory, pointer 1 stays on it.

// Reads an entry, and remembers it for table_replace().
#macro table_hold(dest, table, word, low)
    #if (_TIER_/**/table == _LOCAL)
        _read_local(dest, table, word, low, 1, _held_shift)
    #else
        _entry_offset(_held_offset, table, word, low, _BITS_/**/table)
        _read_memory(dest, table, _held_offset)
    #endif
#endm

// Overwrites the entry that table_hold() last read.
#macro table_replace(table, value)
    lookups_done()              // they must see the table as it was
    #if (_TIER_/**/table == _LOCAL)
        _insert(*l$index1, *l$index1, table, value, _held_shift)
    #else
        _write_memory(table, _held_offset, value)
    #endif
#endm

// Reads an entry into `old` and overwrites it. old and value are different registers.
#macro table_exchange(old, table, word, low, value)
.begin
    .reg _place
    lookups_done()
    #if (_TIER_/**/table == _LOCAL)
        _read_local(old, table, word, low, 0, _place)
        _insert(*l$index0, *l$index0, table, value, _place)
    #else
        _entry_offset(_place, table, word, low, _BITS_/**/table)
        _read_memory(old, table, _place)
        _write_memory(table, _place, value)
    #endif
.end
#endm

// Leaves `pointer` on the entry's word, and a packed byte's place in `shift`.
#macro _read_local(dest, table, word, low, pointer, shift)
.begin
    .reg _address
    _local_address(_address, table, word, low, _BITS_/**/table, 0)
    local_csr_wr[ACTIVE_LM_ADDR_/**/pointer, _address]
    #if (_PACKED_/**/table)
        _byte_shift(shift, _address)
        _nops((_CSR_DELAY - 2))
        _extract_byte(dest, *l$index/**/pointer, shift)
    #else
        _nops(_CSR_DELAY)
        move(dest, *l$index/**/pointer)
    #endif
.end
#endm

// dest = word, with the entry in it replaced.
#macro _insert(dest, word, table, value, shift)
    #if (_SCALE_/**/table == 0)
    .begin
        .reg _others
        alu[--, shift, OR, 0]
        alu_shf[_others, word, AND~, 0xff, <<indirect]
        alu[--, shift, OR, 0]
        alu_shf[dest, _others, OR, value, <<indirect]
    .end
    #else
        move(dest, value)
    #endif
#endm

#macro _read_memory(dest, table, offset)
.begin
    .reg read $_cell[2]
    .xfer_order $_cell
    _transfer(_TIER_/**/table, read, $_cell[0], _base_/**/table, offset, 1)
    #if (_PACKED_/**/table)
        _unpack(dest, table, $_cell[0], $_cell[1], offset)
    #else
        move(dest, $_cell[0])
    #endif
.end
#endm

// A packed entry shares its cell with others, so the cell is read, changed and written back.
#macro _write_memory(table, offset, value)
.begin
    .reg _shift
    .reg read $_before[2]
    .reg write $_after[2]
    .xfer_order $_before
    .xfer_order $_after
    #if (_PACKED_/**/table)
        _transfer(_TIER_/**/table, read, $_before[0], _base_/**/table, offset, 1)
    #endif
    #if (_SCALE_/**/table == 0)
        _byte_shift(_shift, offset)
    #endif
    #if (_TIER_/**/table != _DRAM)
        _insert($_after[0], $_before[0], table, value, _shift)
    #elif (!_PACKED_/**/table)
        move($_after[0], value)
        move($_after[1], 0)
    #else
        br_bset[offset, 2, second#]
        _insert($_after[0], $_before[0], table, value, _shift)
        br[merged#], defer[1]
        move($_after[1], $_before[1])
    second#:
        move($_after[0], $_before[0])
        _insert($_after[1], $_before[1], table, value, _shift)
    merged#:
    #endif
    _transfer(_TIER_/**/table, write, $_after[0], _base_/**/table, offset, 1)
.end
#endm
