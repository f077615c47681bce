// What the stages of the pipeline agree on. Each ME takes from the scratch ring of its own number.
//
//   to the reader     the sender, and the address of the chunk that it wants next
//   to a worker       the sender again, and the chunk
//   to the writer     the sender, the address for the chunk, and the chunk
//
// The sender is a worker thread: its ring's address in bits 21:16, and below that its number as
// INTERTHREAD_SIG takes it. It is never 0, which is what a get from an empty ring returns.
// A thread has at most one item in each ring, and the planner makes the rings large enough for that.

#define_eval _CHUNK_WORDS (_CHUNK / 4)

// Signals between MEs.
#define _GO 1           // the rings are set up; and later, to a sleeping worker, that its chunk has come
#define _TAKEN 2        // the writer has taken a worker's chunk
