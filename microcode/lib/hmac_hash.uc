// The hash of --mac, as the subroutines that mac.uc calls.
//
// The planner includes this last, after the hash's own file. By then it has dropped the cipher's macros and
// #defines, and opened a scope for registers, so the two algorithms may use the same names.

#if (!_PAD_STATES)
.subroutine
_hash_start#:
    hash_start(_state)
    _settle()
    rtn[_return]
.endsub
#endif

.subroutine
_hash_block#:
    .reg _ciphers_pointer _address
    local_csr_rd[ACTIVE_LM_ADDR_1]
    immed[_ciphers_pointer, 0]
    alu[_address, _mac_at, AND~, 63]
    local_csr_wr[ACTIVE_LM_ADDR_1, _address]
    _nops(_CSR_DELAY)
    hash_block(_state)
    _settle()
    local_csr_wr[ACTIVE_LM_ADDR_1, _ciphers_pointer]
    _nops((_CSR_DELAY - 1))
    rtn[_return]
.endsub
