// A thread's input and output, a chunk at a time. A chunk is what the transfer registers hold at once:
// a block, or several if _BURST is larger. The data comes from RDRAM, or in a pipeline from a ring.
// Each of the two defines:
//
//   _start_io(thread)     once
//   _request_input()      starts to fetch the next chunk
//   _await_input()        waits until it is in $$_input, from word _INPUT_AT
//   _write_output()       sends $$_output, from word _OUTPUT_AT
//   _await_output()       waits until those registers may be written again

.reg _source _target _left      // where to read, where to write, and the bytes still to do
.reg _source_run _target_run    // the chunks left in their Iblocks

// With a _PREFETCH of 2, chunks take turns in two sets of registers.
#define_eval _BUFFERS (1 + (_PREFETCH == 2))
#define_eval _BUFFER 0

// Moves an address on by a chunk. At the end of an Iblock, a chain skips those of the other chains.
#macro _advance(address, run)
    #if (!_SKIP)
        alu[address, address, +, _CHUNK]
    #elif (_IBLOCK_CHUNKS == 1)
        load_constant(run, (_SKIP + _CHUNK))
        alu[address, address, +, run]
    #else
        alu[run, run, -, 1]
        bne[inside#], defer[1]
        alu[address, address, +, _CHUNK]
        load_constant(run, _SKIP)
        alu[address, address, +, run]
        load_constant(run, _IBLOCK_CHUNKS)
    inside#:
    #endif
#endm

// Starts on a flow that is not empty.
#macro _open_flow()
    #if (_SKIP && _READS && (_IBLOCK_CHUNKS > 1))
        load_constant(_source_run, _IBLOCK_CHUNKS)
        load_constant(_target_run, _IBLOCK_CHUNKS)
    #endif
    #if (_PREFETCH)
        _request_input()
    #endif
    #if (_PREFETCH == 2)
        #define_eval _BUFFER 1
        _request_chunk_after_next()
    #endif
#endm

// Counts off the last block of a chunk, whose registers are now free for another.
#macro _input_used()
    alu[_left, _left, -, _BLOCK]
    #if (_PREFETCH == 1)
        beq[no_more#]
        _request_input()
    no_more#:
    #elif (_PREFETCH == 2)
        _request_chunk_after_next()
    #endif
#endm

#macro _request_chunk_after_next()
    alu[--, _left, -, _CHUNK]
    ble[no_more#]
    _request_input()
no_more#:
#endm

#if (_PIPELINE)
    #include "io_ring.uc"
#else
    #include "io_dram.uc"
#endif
