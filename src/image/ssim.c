#include "image/ssim.h"

#include "base/context.h"
#include "base/parallel.h"
#include "base/sizes.h"
#include "image/image.h"

#include <math.h>

static const double WINDOW_WIDTH = 1.5;

typedef struct {
    const svdimg_image *a, *b;
    double sums[SVDIMG_MAX_SIDE / SSIM_TILE + 1];
} ssim_job;

static svdimg_status measure_columns(void *argument, size_t index, void *scratch)
{
    ssim_job *job = argument;
    ssim_workspace *work = scratch;
    double total = 0;
    for (int i = 0; i < SSIM_WINDOW; i++)
        total += work->weights[i] = exp(-0.5 * pow((i - SSIM_RADIUS) / WINDOW_WIDTH, 2));
    for (int i = 0; i < SSIM_WINDOW; i++)
        work->weights[i] /= total;
    job->sums[index] = SIMD_CALL(ssim_of_columns)(job->a, job->b, index * SSIM_TILE, work);
    return SVDIMG_OK;
}

svdimg_status image_ssim(svdimg_context *context, const svdimg_image *a, const svdimg_image *b,
                         double *ssim)
{
    ssim_job job = {.a = a, .b = b};
    size_t tiles = divide_up(a->width, SSIM_TILE);
    TRY(parallel_for(context, tiles, sizeof(ssim_workspace), measure_columns, &job));
    double total = 0;
    for (size_t i = 0; i < tiles; i++)
        total += job.sums[i];
    size_t pixels = visible_pixels(a, b);
    *ssim = pixels ? total / (double)pixels : 1;
    return SVDIMG_OK;
}
