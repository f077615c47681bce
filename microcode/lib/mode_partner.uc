// The partner ME of fork-join. It reads the same descriptors as the main ME, only to count the blocks.

#define _LATE_INPUT 0

#macro _start_flow(iv)
#endm

#macro _take(n)
#endm

#macro _compute()
    partner_block()
#endm

#macro _give(n)
#endm

#macro _finish_flow()
#endm
