"""Instructions to words. Operands are read at once, and the bits are filled in after allocation."""
