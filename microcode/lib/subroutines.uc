// What the loop of blocks.uc calls from more than one place.

#if (_CALLS > 1)
.subroutine
_algorithm#:
    _run_algorithm()
    rtn[_return]
.endsub
#endif

#if (_MODE_GCM || _MODE_POLY1305)
.subroutine
_absorb#:
    _absorb_and_return()
.endsub
#endif
