/* Turns lists of NVIDIA's functions and constants into declarations, so that the build needs no
 * toolkit. .ci/cuda-headers holds each list against NVIDIA's headers.
 *
 * A function is X(result, exported name, (parameters)), with `int` for an enum and `void *` for a
 * handle or a GPU address. A constant is X(name, value), and is declared as ND_name. */
#ifndef ND_HELPERS_CUDA_TABLE_H
#define ND_HELPERS_CUDA_TABLE_H

#define ND_TABLE_MEMBER(result, name, parameters) result(*name) parameters;
#define ND_TABLE_CONSTANT(name, value) ND_##name = value,

/* An nd_symbol for a member of the structure that `table` points to. */
#define ND_TABLE_SYMBOL(result, name, parameters) {#name, (void *)&table->name},

#endif
