// Sends every short frame straight back, and drops the others. It never ends.
//   npemu run echo.uc --packets 100 --bytes 46 --rate 500

#define RX_THREAD_FREELIST 0x30
#define RBUF_ELEMENT_DONE  0x44
#define TBUF_CONTROL       0x1800
#define BUFFER             0x2000   // a read here reaches RBUF, and a write TBUF
#define WHOLE_FRAME        3        // the two bits for its start and its end

.reg join buffer control element next length where
.reg read $status[2] $in[8]
.reg write $out[8] $control[2]
.sig arrived done
.set $status[0] $status[1]
.set_sig arrived

    immed[join, ((&arrived << 12) | &$status[0]), <<16]     // ME 0 and thread 0 need no more bits
    immed[buffer, BUFFER]
    immed[control, TBUF_CONTROL]
    immed[next, 0]                                          // the TBUF element to fill
wait#:
    msf[fast_wr, --, join, RX_THREAD_FREELIST]              // ask for the status of one element
    ctx_arb[arrived]
    alu_shf[element, --, B, $status[0], >>24]
    alu_shf[where, WHOLE_FRAME, AND, $status[0], >>14]
    alu[--, where, -, WHOLE_FRAME]
    bne[free#]

    #for HALF [0, 32]
        alu_shf[where, HALF, OR, element, <<6]
        msf[read, $in[0], buffer, where, 8], ctx_swap[done]
        #for WORD [0, 1, 2, 3, 4, 5, 6, 7]
            alu[$out[WORD], --, B, $in[WORD]]
        #endloop
        alu_shf[where, HALF, OR, next, <<6]
        msf[write, $out[0], buffer, where, 8], ctx_swap[done]
    #endloop

    ld_field_w_clr[length, 0001, $status[0], >>16]
    alu[length, length, -, 4]                               // the MAC adds a new FCS
    immed[where, (WHOLE_FRAME << 8)]
    alu_shf[$control[0], where, OR, length, <<24]
    immed[$control[1], 0]
    alu_shf[where, --, B, next, <<3]
    msf[write, $control[0], control, where, 2], ctx_swap[done]      // now the hardware sends it
    alu[next, next, +, 1]
    alu[next, next, AND, 127]
free#:
    alu_shf[element, --, B, element, <<16]
    msf[fast_wr, --, element, RBUF_ELEMENT_DONE]
    br[wait#]
