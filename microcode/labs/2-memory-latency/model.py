"""What the program of this lab must compute."""


def chase(scratch: bytes, sram: bytes, dram: bytes, local: bytes) -> bytes:
    words = [scratch[:4]]
    for memory, mask in ((sram, 0xFC), (dram, 0xF8), (local, 0xFC)):
        address = int.from_bytes(words[-1]) & mask
        words.append(memory[address : address + 4])
    return b"".join(words)
