/* The second of a kernel's launch bounds, where 0 leaves it to the compiler. While one large block
 * waits at a barrier, another should have room to work. */
#define ND_LEAST_BLOCKS(threads) ((threads) > 256 ? 2 : 0)
