/* The linker sends the commonest BLAS calls through here, to catch library code that makes one
 * without USE_BLAS. */
#include "base/context.h"

#include <stdio.h>
#include <stdlib.h>

static void check_caller(const char *routine)
{
    memory_ledger *ledger = ledger_use(NULL);
    ledger_use(ledger);
    if (!ledger) /* a test's own call */
        return;
    const svdimg_context *caller = (void *)((char *)ledger - offsetof(svdimg_context, ledger));
    if (!caller->ready_thread) {
        fprintf(stderr, "%s was called without USE_BLAS(context): see linalg/blas.h\n", routine);
        abort();
    }
}

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses,cert-dcl*)
#define WATCH(routine, parameters, arguments)                                                      \
    void __real_##routine parameters;                                                              \
    void __wrap_##routine parameters;                                                              \
    void __wrap_##routine parameters                                                               \
    {                                                                                              \
        check_caller(#routine);                                                                    \
        __real_##routine arguments;                                                                \
    }

#define WATCH_PRODUCTS(gemm, syrk, real)                                                           \
    WATCH(gemm,                                                                                    \
          (int order, int a_form, int b_form, int m, int n, int k, real alpha, const real *a,      \
           int lda, const real *b, int ldb, real beta, real *c, int ldc),                          \
          (order, a_form, b_form, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc))                   \
    WATCH(syrk,                                                                                    \
          (int order, int half, int form, int n, int k, real alpha, const real *a, int lda,        \
           real beta, real *c, int ldc),                                                           \
          (order, half, form, n, k, alpha, a, lda, beta, c, ldc))

WATCH_PRODUCTS(cblas_sgemm, cblas_ssyrk, float)
WATCH_PRODUCTS(cblas_dgemm, cblas_dsyrk, double)
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses,cert-dcl*)
