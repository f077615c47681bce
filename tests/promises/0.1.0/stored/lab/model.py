def doubled(word):
    return (2 * int.from_bytes(word) % 2**32).to_bytes(4)
