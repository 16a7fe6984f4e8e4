#define REAL float
#define GEMM cblas_sgemm
#define SYRK cblas_ssyrk
#include "web/blas/product.c" /* NOLINT(bugprone-suspicious-include) */
