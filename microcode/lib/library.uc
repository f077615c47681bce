// What an algorithm's file may use. docs/library.md describes each macro.
//
// The planner writes the run's settings as #defines, includes this file, then the algorithm, then
// lib/flow.uc. A name that starts with an underscore is private to the library.

// Values of _TIER_x, for a table x.
#define _REGISTERS 0
#define _LOCAL 1
#define _SCRATCH 2
#define _SRAM 3
#define _DRAM 4

#include "arithmetic.uc"
#include "constants.uc"
#include "tiers.uc"
#include "lookup.uc"
#include "store.uc"
#include "keys.uc"
#include "rounds.uc"
#if (FORK_JOIN)
    #include "fork_join.uc"
#elif (HELPER)
    #include "helper.uc"
#endif

// Word i of the block that a hash is working on, in the hash's own byte order. It may be overwritten.
#define MESSAGE(i) *l$index1[i]
