immed[undeclared, 0]
ctx_arb[kill]
