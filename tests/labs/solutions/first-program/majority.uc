// Each bit of the result is the bit that at least two of x, y and z have. SHA-1 uses this function.
// x, y and z are the words at scratch 0, 4 and 8. The result goes to scratch 64.

.reg base x y z first second
.reg $in[3] $out                    // transfer registers: the only ones that memory can reach
.sig done

    immed[base, 0]
    scratch[read, $in[0], base, 0, 3], ctx_swap[done]   // ask for 3 words, and sleep until they come
    alu[x, --, B, $in[0]]           // the operation B copies the second source
    alu[y, --, B, $in[1]]
    alu[z, --, B, $in[2]]

    // result = (x AND y) OR (z AND (x OR y)), in which z never meets x or y
    alu[first, x, AND, y]
    alu[second, x, OR, y]
    alu[second, second, AND, z]
    alu[$out, first, OR, second]
    scratch[write, $out, base, 64, 1], ctx_swap[done]
    ctx_arb[kill]
