#include "base/context.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "codec/axes.h"
#include "codec/layouts.h"
#include "codec/targets.h"
#include "whole/layer_coder.h"

#include <math.h>

enum { FIRST_RANK = 48, FIRST_CHROMA_RANK = 16, BAND_ROWS = 32 };

typedef struct {
    layer_coder coder; /* first, so that its steps can take the whole struct */
    /* Planes are 16-bit integers, which take half the memory of floats. */
    int16_t *planes[SVDIMG_MAX_CHANNELS];
    float scale;
    truncation solved[SVDIMG_MAX_CHANNELS];
} rotated_encoder;

static svdimg_status rotate_band(void *argument, size_t index, void *scratch)
{
    const rotated_encoder *encoder = argument;
    const encoding *job = encoder->coder.job;
    size_t width = job->image->width;
    float *first = scratch, *rows[] = {first, first + width, first + 2 * width};
    for (size_t y = index * BAND_ROWS; y < min_size((index + 1) * BAND_ROWS, job->image->height);
         y++) {
        SIMD_CALL(pixels_to_planes)(job->image, y, &job->header.colour, encoder->scale, rows);
        for (int p = 0; p < job->image->channels; p++) {
            int16_t *plane = encoder->planes[p] + y * width;
            for (size_t x = 0; x < width; x++)
                plane[x] = (int16_t)(rows[p][x] + copysignf(0.5f, rows[p][x]));
        }
    }
    return SVDIMG_OK;
}

static svdimg_status solve_plane(rotated_encoder *encoder, size_t p, size_t rank)
{
    const encoding *job = encoder->coder.job;
    matrix_view matrix = {
        encoder->planes[p], ENTRIES_INT16, job->image->height, job->image->width, 1, false};
    matrix_set set = matrix_set_of(&matrix, 1);
    truncation_free(&encoder->solved[p]);
    rank_goal goal = {.rank = lanczos_suits(&matrix, rank) ? rank : short_side(&matrix)};
    TRY(truncated_svd(job->context, &set, goal, &encoder->solved[p]));
    return layer_coder_adopt(&encoder->coder, p, &encoder->solved[p], 1 / encoder->scale);
}

/* Solves a plane further while nearly all the layers that it has are worth keeping. */
static svdimg_status choose_rank(rotated_encoder *encoder, size_t p, double step, size_t *rank)
{
    const svdimg_image *image = encoder->coder.job->image;
    for (;;) {
        size_t solved = encoder->solved[p].rank;
        *rank = layer_coder_worthwhile(&encoder->coder, p, step);
        if (*rank + 2 < solved || solved == min_size(image->width, image->height))
            return SVDIMG_OK;
        /* The slower the spectrum falls, the further to go. */
        double layers_left =
            encoder->solved[p].tails[0][solved] / pow(encoder->solved[p].sigma[0][solved - 1], 2);
        TRY(solve_plane(encoder, p,
                        solved +
                            (size_t)fmin(fmax(3 * layers_left, (double)solved), SVDIMG_MAX_SIDE)));
    }
}

static svdimg_status quantise(void *self, double step)
{
    rotated_encoder *encoder = self;
    encoding *job = encoder->coder.job;
    double tails[SVDIMG_MAX_CHANNELS], added;
    for (size_t p = 0; p < (size_t)job->image->channels; p++) {
        if (!job->choices_held)
            TRY(choose_rank(encoder, p, step, &job->header.ranks[p]));
        tails[p] = encoder->solved[p].tails[0][job->header.ranks[p]] / pow(encoder->scale, 2);
    }
    encoding_set_truncation(job, tails);
    return layer_coder_quantise(&encoder->coder, job->header.ranks, step, &added);
}

static svdimg_status encode(rotated_encoder *encoder, const svdimg_compress_options *options)
{
    encoding *job = encoder->coder.job;
    const svdimg_image *image = job->image;
    TRY(fit_colour_axes(job->context, image, &job->header.colour));
    for (int p = 0; p < image->channels; p++)
        if (!(encoder->planes[p] = allocate(image->width * image->height, sizeof(int16_t))))
            return FAIL_MEMORY(job->context);
    TRY(parallel_for(job->context, divide_up(image->height, BAND_ROWS),
                     SVDIMG_MAX_CHANNELS * image->width * sizeof(float), rotate_band, encoder));
    for (size_t p = 0; p < (size_t)image->channels; p++)
        TRY(solve_plane(encoder, p, p ? FIRST_CHROMA_RANK : FIRST_RANK));
    layout_coder steps = layer_coder_steps(&encoder->coder);
    steps.quantise = quantise;
    return meet_target(job, &steps, options, first_step(job, options));
}

svdimg_status encode_rotated(encoding *job, const svdimg_compress_options *options)
{
    /* No colour is further than the root of 3 peaks from the mean, so this scale can't overflow. */
    rotated_encoder encoder = {.coder.job = job, .scale = job->image->depth == 16 ? 0.25f : 64};
    svdimg_status status = encode(&encoder, options);
    for (size_t p = 0; p < SVDIMG_MAX_CHANNELS; p++) {
        release(encoder.planes[p]);
        truncation_free(&encoder.solved[p]);
    }
    whole_factors_free(&encoder.coder.factors);
    return status;
}
