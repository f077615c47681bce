"""From LLVM IR to operations on 32-bit words in known memories."""
