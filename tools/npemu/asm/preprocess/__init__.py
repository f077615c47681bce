"""Text to plain statements: tokens, includes, macros and constant expressions."""
