/* The quantised factors of the patch layout. docs/format.md, "The patch layout". */
#ifndef SVDIMG_PATCH_FACTORS_H
#define SVDIMG_PATCH_FACTORS_H

#include "entropy/history.h"
#include "patch/basis.h"
#include "patch/post_filter.h"
#include "patch/score_store.h"

/* In rows of patches. It bounds the number of streams that a file can ask a decoder to set up. */
enum { SHORTEST_STRIPE = 4 };

enum { STEP_BITS = 9, STEP_LIMIT = 40 << STEP_BITS };

/* The worth of a bit to the encoder, in squared steps. */
#define SCORE_LAMBDA 0.28f

/* The means' step, as a share of the scores'. */
#define MEAN_STEP 0.875f

typedef struct {
    plane_shape shape;
    patch_tiling tiling;
    size_t stripe_rows, stripes; /* rows of patches that are coded apart from the others */
    int32_t step_code;           /* geometric */
    patch_basis bases[MAX_PLANES];
    post_filter filter;

    /* Layer 0, one entry for each patch: as wavelet coefficients, and decoded, in steps. */
    int32_t *coded_means[MAX_PLANES];
    float *means[MAX_PLANES];

    score_row (*score_rows)[MAX_PLANES];
    byte_buffer *scores; /* for each stripe */
} patch_factors;

/* With nothing in it. Returns NULL when out of memory. */
patch_factors *patch_factors_create(plane_shape shape, size_t side, size_t stripe_rows);
void patch_factors_free(patch_factors *factors);

static inline value_grid mean_grid(const patch_factors *factors, size_t plane)
{
    return (value_grid){factors->coded_means[plane], factors->tiling.rows, factors->tiling.columns,
                        &MEAN_HISTORY};
}

static inline const float *mean_row(const patch_factors *factors, size_t plane, size_t row)
{
    return factors->means[plane] + row * padded_stride(factors->tiling.columns);
}

static inline size_t stripe_end(const patch_factors *factors, size_t stripe)
{
    return min_size((stripe + 1) * factors->stripe_rows, factors->tiling.rows);
}

/* NULL where the stripe has no scores at all. */
static inline const uint8_t *stored_scores(const patch_factors *factors, size_t plane, size_t row)
{
    const uint8_t *stripe = factors->scores[row / factors->stripe_rows].data;
    return stripe ? stripe + factors->score_rows[row][plane].offset : NULL;
}

/* From the coded means. The scratch holds means_scratch_bytes(). */
void decode_means(patch_factors *factors, size_t plane, void *scratch);
size_t means_scratch_bytes(const patch_factors *factors);

#endif
