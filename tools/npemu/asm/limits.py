"""Limits on the source. They are far above real use, and keep a runaway input from hanging."""

FILE_BYTES = 2_000_000
TOTAL_BYTES = 8_000_000
NESTING = 200  # includes, macro calls, conditionals and loops, together
EXPRESSION_NESTING = 64  # also of one #define inside another
EXPRESSION_TOKENS = 500
LOOP_PASSES = 20_000
EXPANDED_LINES = 400_000
EXPANDED_TOKENS = 5_000_000
LINE_TOKENS = 40_000
TOKEN_LENGTH = 10_000
WORDS = 16_384  # how far an overfull program is still counted
HINTS = 16_384  # .set, .use and .io_completed
NAMES = 40_000
ARRAY_LENGTH = 256
ERRORS = 100
