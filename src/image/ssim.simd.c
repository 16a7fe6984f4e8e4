#include "image/ssim.h"

#include "base/sizes.h"
#include "image/image.h"

static const double MEAN_FLOOR = 0.01 * 0.01, VARIANCE_FLOOR = 0.03 * 0.03;

SIMD_INLINE double brightness(const svdimg_image *image, size_t index)
{
    int depth = image->depth;
    double luma = image->channels == 1 ? sample_at(image->planes[0], depth, index)
                                       : 1e-3 * luma_at(image->planes, depth, index);
    return luma * (1.0 / sample_peak(depth));
}

SIMD_INLINE void blur_row(const svdimg_image *a, const svdimg_image *b, size_t y, size_t left,
                          ssim_workspace *work, double (*restrict blurred)[SSIM_TILE])
{
    for (ptrdiff_t i = 0; i < SSIM_TILE + 2 * SSIM_RADIUS; i++) {
        size_t index = y * a->width + mirrored((ptrdiff_t)left + i - SSIM_RADIUS, a->width);
        bool hidden = is_hidden(a, index) && is_hidden(b, index);
        double ours = hidden ? 0 : brightness(a, index), theirs = hidden ? 0 : brightness(b, index);
        work->moments[0][i] = ours;
        work->moments[1][i] = theirs;
        work->moments[2][i] = ours * ours + theirs * theirs;
        work->moments[3][i] = ours * theirs;
    }
    for (size_t m = 0; m < SSIM_MOMENTS; m++)
        for (size_t x = 0; x < SSIM_TILE; x++) {
            double sum = 0;
            for (size_t i = 0; i < SSIM_WINDOW; i++)
                sum += work->weights[i] * work->moments[m][x + i];
            blurred[m][x] = sum;
        }
}

double SIMD_NAME(ssim_of_columns)(const svdimg_image *a, const svdimg_image *b, size_t left,
                                  ssim_workspace *work)
{
    double sums[SSIM_TILE] = {0}, total = 0;
    for (size_t row = 0; row < a->height + SSIM_WINDOW - 1; row++) {
        blur_row(a, b, mirrored((ptrdiff_t)row - SSIM_RADIUS, a->height), left, work,
                 work->blurred_rows[row % SSIM_WINDOW]);
        if (row + 1 < SSIM_WINDOW)
            continue;
        double local[SSIM_MOMENTS][SSIM_TILE] = {{0}};
        for (size_t i = 0; i < SSIM_WINDOW; i++)
            for (size_t m = 0; m < SSIM_MOMENTS; m++)
                for (size_t x = 0; x < SSIM_TILE; x++)
                    local[m][x] +=
                        work->weights[i] * work->blurred_rows[(row + 1 + i) % SSIM_WINDOW][m][x];
        double indices[SSIM_TILE];
        for (size_t x = 0; x < SSIM_TILE; x++) {
            double squares = local[0][x] * local[0][x] + local[1][x] * local[1][x];
            double cross = local[0][x] * local[1][x];
            indices[x] = (2 * cross + MEAN_FLOOR) * (2 * (local[3][x] - cross) + VARIANCE_FLOOR) /
                         ((squares + MEAN_FLOOR) * (local[2][x] - squares + VARIANCE_FLOOR));
        }
        size_t first = (row + 1 - SSIM_WINDOW) * a->width + left;
        for (size_t x = 0; x < min_size(SSIM_TILE, a->width - left); x++)
            sums[x] += is_hidden(a, first + x) && is_hidden(b, first + x) ? 0 : indices[x];
    }
    for (size_t x = 0; x < SSIM_TILE; x++)
        total += sums[x];
    return total;
}
