// The constants of SHA-256, for its classic and its tuned kernel.

// The first 32 bits of the fractions of the square roots of the first eight primes.
#macro hash_start(state)
    load_constant(state[0], 0x6a09e667)
    load_constant(state[1], 0xbb67ae85)
    load_constant(state[2], 0x3c6ef372)
    load_constant(state[3], 0xa54ff53a)
    load_constant(state[4], 0x510e527f)
    load_constant(state[5], 0x9b05688c)
    load_constant(state[6], 0x1f83d9ab)
    load_constant(state[7], 0x5be0cd19)
#endm

// The same of the cube roots of the first 64 primes: SHA256_K0 to SHA256_K63, one for each step.
#define_eval SHA256_STEP 0
#for SHA256_ROOT [0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1,
                  0x923f82a4, 0xab1c5ed5, 0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3,
                  0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174, 0xe49b69c1, 0xefbe4786,
                  0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
                  0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147,
                  0x06ca6351, 0x14292967, 0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13,
                  0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85, 0xa2bfe8a1, 0xa81a664b,
                  0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
                  0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a,
                  0x5b9cca4f, 0x682e6ff3, 0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208,
                  0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2]
    #define_eval SHA256_K/**/SHA256_STEP SHA256_ROOT
    #define_eval SHA256_STEP (SHA256_STEP + 1)
#endloop
