"""From operations on words to scheduled microcode in real registers."""
