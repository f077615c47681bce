// The cipher's pass over the text, which is the bulk kernels' loop: lib/blocks.uc, round the same mode.
// An AEAD also leaves its tag in `icv`. The planner includes this just after the cipher's own file.

#define_eval _MAC 0          // the HMAC has a pass of its own
#include <lib/blocks.uc>

#macro _finish_with_tag(tag, words)
    #for WORD [0, 1, 2, 3]
        move(icv[WORD], tag[WORD])
    #endloop
#endm

// Reads the packet's IV into _iv, from word `first`.
#macro read_iv(buffer, first)
.begin
    .reg place
    alu[place, buffer, +, IV_AT]
    #define_eval _AT 0
    #repeat (IV_BYTES / 8)
        dram_wait(read, $$_input[0], place, (4 * _AT), 1)
        move(_iv[(first + _AT)], $$_input[0])
        move(_iv[(first + _AT + 1)], $$_input[1])
        #define_eval _AT (_AT + 2)
    #endloop
.end
#endm

#macro describe_flow()
.begin
    .reg base
    packet_buffer(base)
    #if (AEAD)              // the ESP header is the associated data, and with the IV fills the piece before the text
        move(_iv[0], salt)
        read_iv(base, 1)
        alu[_source, base, +, ESP_AT]
        alu[_target, base, +, PLAINTEXT_AT]
        move(_left, text_bytes)
    #elif (INBOUND)
        read_iv(base, 0)
        alu[_source, base, +, CIPHERTEXT_AT]
        alu[_target, base, +, PLAINTEXT_AT]
        move(_left, text_bytes)
    #else                   // from a chain of zeros, the first block is just encrypted: that makes the IV
        #for WORD [0, 1, 2, 3]
            immed[_iv[WORD], 0]
        #endloop
        alu[_source, base, +, IV_AT]
        move(_target, _source)
        alu[_left, text_bytes, +, IV_BYTES]
    #endif
.end
#endm

cipher#:
    .set $$_input           // nothing in them need last from the packet before
    describe_flow()
    .begin
        .reg thread
        local_csr_rd[ACTIVE_CTX_STS]
        immed[thread, 0]
        _start_io(thread)
    .end
    _ready_keys()
    _start_flow(_iv)
    _do_text()
    .io_completed $$_input  // the loop asks for no chunk that it does not wait for
    _finish_flow()
    _await_output()
    br[cipher_done#]

#include <lib/subroutines.uc>
