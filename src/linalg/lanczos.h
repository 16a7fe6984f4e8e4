/* Block Lanczos on the Gram matrices of a set, in step, until there is evidence of convergence. */
#ifndef SVDIMG_LINALG_LANCZOS_H
#define SVDIMG_LINALG_LANCZOS_H

#include "linalg/krylov.h"

/* The share of the energy that single precision leaves in doubt in a sum of squared values. */
#define SUM_DOUBT 2e-6

/* One rank for the whole set: `rank` or, if that is 0, the smallest that leaves out less than
 * `tail_share` of the energy. */
typedef struct {
    size_t rank;
    double tail_share;
    bool closely; /* to 10^-7 of the squared error, for those who use the layers one by one */
    bool accepts_no_tail; /* the solver's own: whether to believe Lanczos when it finds no error */
} rank_goal;

typedef struct {
    const matrix_set *set;
    krylov_basis bases[SVDIMG_MAX_CHANNELS];
    size_t capacity;  /* the vectors that each has room for */
    size_t rank;      /* converged; or 0, where the whole spectrum is the better route */
    double shortfall; /* an estimate of the energy that the exact layers would capture besides */
    size_t last_size; /* at the last solve that fell short, and by what factor */
    double last_factor;
} lanczos;

/* Whether that rank is low enough for Lanczos to beat the whole spectrum. */
bool lanczos_suits(const matrix_view *matrix, size_t rank);

/* The caller frees the solver even after a failure. */
svdimg_status lanczos_start(svdimg_context *context, const matrix_set *set, bool as_integers,
                            lanczos *solver);

/* Runs until the shortfall is at most `tolerance` times the squared error. Where that is too small
 * for single precision to judge it stops at once, so measure it. May be called again. */
svdimg_status lanczos_converge(svdimg_context *context, lanczos *solver, rank_goal goal,
                               double tolerance);

void lanczos_free(lanczos *solver);

#endif
