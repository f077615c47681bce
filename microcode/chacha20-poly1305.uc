// ChaCha20-Poly1305 (RFC 8439). The keystream is ChaCha20's from block 0, and lib/mode_poly1305.uc adds the tag.

// The mode needs a few more general registers than eight threads have beside a block and its position.
#include <lib/own_neighbours.uc>
#define chacha20_position n$chacha20_own_position

#include "chacha20.uc"
