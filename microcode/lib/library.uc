// What an algorithm's file may use. docs/algorithms.md describes each macro.
//
// The planner writes the run's settings as #defines, includes this file, then the algorithm, then
// lib/flow.uc. A name that starts with an underscore is private to the library.

// Values of _TIER_x, for a table x.
#define _REGISTERS 0
#define _LOCAL 1
#define _SCRATCH 2
#define _SRAM 3
#define _DRAM 4

#include "lib/arithmetic.uc"
#include "lib/constants.uc"
#include "lib/tiers.uc"
#include "lib/lookup.uc"
#include "lib/store.uc"
#include "lib/keys.uc"
#include "lib/rounds.uc"

// Word i of the block that a hash is working on, in the hash's own byte order. It may be overwritten.
#define MESSAGE(i) *l$index1[i]
