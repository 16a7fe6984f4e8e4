/* The Makefile lets the compiler fuse multiplications with additions in this file. */
#define MULTIPLY multiply_fused
#include "kernels/product.simd.c" // NOLINT(bugprone-suspicious-include)
