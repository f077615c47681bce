// The pipeline's writer: it takes a chunk from its ring, and writes it to RDRAM. The reader starts it.

#include "stage.uc"

.reg read $_item[(2 + _CHUNK_WORDS)]
.reg write $$_chunk[_CHUNK_WORDS]
.sig _written

    _find_next_context()
serve#:
    _take_item(_WRITER, $_item, (2 + _CHUNK_WORDS), serve#, finished#)
    _copy_chunk($$_chunk, 0, $_item, 2)
    dram[write, $$_chunk[0], _address, 0, (_CHUNK / 8)], sig_done[_written]
    _signal_sender(_TAKEN)
    ctx_arb[_written], br[serve#]
finished#:
    _pass_on(_listen)
    ctx_arb[kill]
