"""Small programs, each built to be bound by one thing."""

LOOP = """\
.reg left zero $data[8] $$wide[16]
.sig done
    immed[left, {count}]
    immed[zero, 0]
loop#:
    {body}
    alu[left, left, -, 1]
    bne[loop#]
    ctx_arb[kill]
"""

TURNS = """\
.reg left peer
.sig volatile turn
.addr turn 5
    immed[left, 50]
    immed[peer, (5 << 3)]
loop#:
    {}
    {}
    alu[left, left, -, 1]
    bne[loop#]
    ctx_arb[kill]
"""

WAIT = "sig_done[done]\nctx_arb[done]"
SRAM_READ = f"sram[read, $data[0], zero, 0, 1], {WAIT}"
SCRATCH_BURST = f"scratch[read, $data[0], zero, 0, 8], {WAIT}"
DRAM_READ = f"dram[read, $$wide[0], zero, 0, 2], {WAIT}"
FOUR_WORDS = "".join(f"scratch[read, $data[{n}], zero, 0, 1]\n" for n in range(3))
FOUR_WORDS += f"scratch[read, $data[3], zero, 0, 1], {WAIT}"


def loop(body, count=40):
    return LOOP.format(body=body, count=count)


def taking_turns(wait="ctx_arb[turn]"):
    return [
        TURNS.format("local_csr_wr[next_neighbor_signal, peer]", wait),
        TURNS.format(wait, "local_csr_wr[prev_neighbor_signal, peer]"),
    ]


def written(folder, *sources):
    """Keywords that run the first source as the target, and each other on the ME of its number."""
    paths = [folder / f"me{me}.uc" for me in range(len(sources))]
    for path, source in zip(paths, sources, strict=True):
        path.write_text(source)
    return {"target": paths[0], "programs": dict(enumerate(paths[1:], start=1))}
