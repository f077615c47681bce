"""From C to optimised LLVM IR, held as Python values."""
