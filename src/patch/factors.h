/* The quantised factors of the patch layout. docs/format.md, "The patch layout". */
#ifndef SVDIMG_PATCH_FACTORS_H
#define SVDIMG_PATCH_FACTORS_H

#include "image/planes.h"
#include "kernels/geometric.h"
#include "patch/post_filter.h"
#include "patch/regions.h"
#include "patch/score_store.h"

/* In rows of patches. It bounds the number of streams that a file can ask a decoder to set up. */
enum { SHORTEST_STRIPE = 4 };

/* The means' step, as a share of what their knot gives. */
#define MEAN_STEP 0.875f

/* What fixes the sizes of the arrays. */
typedef struct {
    int version; /* of the format */
    plane_shape shape;
    size_t side, stripe_rows, turned_planes;
} patch_outline;

typedef struct {
    step_profile profile;
    layer_step steps[MAX_LAYERS]; /* that the profile gives */
    patch_basis basis;

    /* Layer 0, one entry for each patch: as wavelet coefficients, and decoded, in steps. */
    int32_t *coded_means;
    float *means;

    score_row *score_rows;
} patch_plane;

typedef struct {
    int version;
    plane_shape shape;
    patch_tiling tiling;
    size_t stripe_rows, stripes; /* rows of patches that are coded apart from the others */
    int32_t step_code;           /* geometric */
    int32_t edge;                /* for edge_height(), in 8ths of a step */
    patch_map coarseness;
    region_axes axes;
    plane_filter *filters; /* for each plane */
    byte_buffer *scores;   /* for each stripe */
    patch_plane planes[];
} patch_factors;

/* With nothing in it. Returns NULL when out of memory. */
patch_factors *patch_factors_create(patch_outline outline);
void patch_factors_free(patch_factors *factors);

static inline float step_of(const patch_factors *factors)
{
    return geometric_value(factors->step_code, STEP_BITS);
}

/* The difference that the post-filter leaves alone, at a coarseness of 0. */
static inline float edge_height(const patch_factors *factors)
{
    return (float)factors->edge / 8 * step_of(factors);
}

/* Whether the steps change from zone to zone. */
static inline bool has_coarseness(const patch_factors *factors)
{
    return factors->planes[0].profile.follow != 0;
}

/* In steps. */
static inline float mean_step(const patch_factors *factors, size_t plane)
{
    return MEAN_STEP * geometric_value(factors->planes[plane].steps[0].code, STEP_BITS);
}

static inline value_grid mean_grid(const patch_factors *factors, size_t plane)
{
    return (value_grid){factors->planes[plane].coded_means, factors->tiling.rows,
                        factors->tiling.columns, &MEAN_HISTORY};
}

static inline const float *mean_row(const patch_factors *factors, size_t plane, size_t row)
{
    return factors->planes[plane].means + row * padded_stride(factors->tiling.columns);
}

static inline size_t stripe_end(const patch_factors *factors, size_t stripe)
{
    return min_size((stripe + 1) * factors->stripe_rows, factors->tiling.rows);
}

/* NULL where the stripe has no scores at all. */
static inline const uint8_t *stored_scores(const patch_factors *factors, size_t plane, size_t row)
{
    const uint8_t *stripe = factors->scores[row / factors->stripe_rows].data;
    return stripe ? stripe + factors->planes[plane].score_rows[row].offset : NULL;
}

/* Gives each patch of a row its zone's. */
void spread_coarseness(const patch_factors *factors, size_t row, int32_t *coarseness);

/* From the coded means. The scratch holds means_scratch_bytes(). */
void decode_means(patch_factors *factors, size_t plane, void *scratch);
size_t means_scratch_bytes(const patch_factors *factors);

#endif
