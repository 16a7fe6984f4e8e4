/* The quantised factors of the patch layout. docs/format.md, "The patch layout". */
#ifndef SVDIMG_PATCH_SYNTAX_H
#define SVDIMG_PATCH_SYNTAX_H

#include "container/container.h"
#include "entropy/history.h"
#include "patch/basis.h"
#include "patch/post_filter.h"
#include "patch/score_store.h"

/* Each stripe has a cost of its own, however few bytes it takes. */
enum { SHORTEST_STRIPE = 4 };

enum { STEP_BITS = 9, STEP_LIMIT = 40 << STEP_BITS };

/* The means' step, as a share of the scores'. */
#define MEAN_STEP 0.875f

typedef struct {
    patch_grid grid;
    size_t planes;
    size_t stripe_rows, stripes; /* rows of patches that are coded apart from the others */
    int32_t step_code;           /* geometric */
    patch_basis bases[SVDIMG_MAX_CHANNELS];
    post_filter filter;

    /* Layer 0, a grid with one entry for each patch: as wavelet coefficients, and decoded, in
     * steps. */
    int32_t *coded_means[SVDIMG_MAX_CHANNELS];
    float *means[SVDIMG_MAX_CHANNELS];

    score_row (*score_rows)[SVDIMG_MAX_CHANNELS];
    byte_buffer *scores; /* for each stripe */
} patch_factors;

/* With nothing in it. Returns NULL when out of memory. */
patch_factors *patch_factors_create(const container_header *header, size_t stripe_rows);
void patch_factors_free(patch_factors *factors);

static inline value_grid mean_grid(const patch_factors *factors, size_t plane)
{
    return (value_grid){factors->coded_means[plane], factors->grid.rows, factors->grid.columns,
                        &MEAN_HISTORY};
}

static inline const float *mean_row(const patch_factors *factors, size_t plane, size_t row)
{
    return factors->means[plane] + row * padded_stride(factors->grid.columns);
}

static inline size_t stripe_end(const patch_factors *factors, size_t stripe)
{
    return min_size((stripe + 1) * factors->stripe_rows, factors->grid.rows);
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

svdimg_status patch_factors_write(svdimg_context *context, byte_buffer *body,
                                  const patch_factors *factors);

/* The caller frees the factors even after a failure. */
svdimg_status patch_factors_read(svdimg_context *context, const container *contents,
                                 patch_factors **factors);

#endif
