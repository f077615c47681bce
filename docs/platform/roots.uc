; Each ME waits for a number in its own word of scratch, and has the platform's unit take its square root.
.reg place $number $root
.sig done

    local_csr_rd[ACTIVE_CTX_STS]
    immed[place, 0]
    alu[place, place, AND, 0x38]            ; eight bytes for each ME
wait#:
    scratch[read, $number, place, 0, 1], ctx_swap[done]
    alu[$number, --, B, $number]
    beq[wait#]

    pci[write, $number, place, 0, 1], ctx_swap[done]
    pci[read, $root, place, 0, 1], ctx_swap[done]
    alu[$root, --, B, $root]
    scratch[write, $root, place, 4, 1], ctx_swap[done]
    ctx_arb[kill]
