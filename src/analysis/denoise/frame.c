/* Denoising numbers that are no picture, by way of the picture that they make. */
#include "base/context.h"
#include "image/image.h"
#include "stack/samples.h"

/* An integer never takes the value that marks missing data. `old` tells which way to step off it.
 */
static void store(const svdimg_stack *stack, void *entry, double value, double old)
{
    double level = round(value);
    level += level == missing_mark(stack) ? copysign(1, old - level) : 0;
    if (stack->type == SVDIMG_ENTRIES_DOUBLE)
        *(double *)entry = value;
    else if (stack->type == SVDIMG_ENTRIES_FLOAT)
        *(float *)entry = (float)value;
    else
        sample_set(entry, 8 * (int)entry_bytes(stack->type), 0, (int)level);
}

/* The values that black and white stand for. */
static svdimg_status find_range(svdimg_context *context, const svdimg_stack *stack, size_t frame,
                                double *row, entry_range *range)
{
    size_t bands = frame_bands(stack);
    *range = (entry_range){INFINITY, -INFINITY};
    for (size_t line = 0; line < bands * stack->height; line++) {
        read_band_row(stack, frame * bands + line % bands, line / bands, row);
        for (size_t x = 0; x < stack->width; x++) {
            if (is_missing(row[x], missing_mark(stack)))
                return FAIL(context, SVDIMG_BAD_ARGUMENT,
                            "row %zu, column %zu is missing; fill the gaps before denoising",
                            line / bands + 1, x + 1);
            *range = (entry_range){fmin(range->low, row[x]), fmax(range->high, row[x])};
        }
    }
    if (is_picture_type(stack->type))
        *range = (entry_range){0, type_peak(stack->type)};
    return SVDIMG_OK;
}

svdimg_status svdimg_denoise_frame(svdimg_context *context, svdimg_stack *stack, size_t frame,
                                   const svdimg_denoise_options *options, double *noise,
                                   double *psnr)
{
    CALL(context);
    SCOPED(svdimg_image_free) svdimg_image noisy = {0}, clean = {0};
    TRY(svdimg_stack_frame(context, stack, frame, &noisy));
    SCOPED_BLOCK double *row = allocate(stack->width, sizeof *row);
    if (!row)
        return FAIL_MEMORY(context);
    entry_range range;
    svdimg_errors change;
    TRY(find_range(context, stack, frame, row, &range));
    TRY(svdimg_denoise(context, &noisy, options, &clean, noise));
    TRY(svdimg_compare(context, &noisy, &clean, &change, NULL));
    if (psnr)
        *psnr = change.psnr;
    /* Only the change is carried over, so the picture's rounding leaves no trace where there is
     * none. */
    double step = (range.high - range.low) / sample_peak(noisy.depth);
    size_t bands = frame_bands(stack);
    for (size_t line = 0; line < bands * stack->height; line++) {
        size_t c = line % bands, y = line / bands;
        read_band_row(stack, frame * bands + c, y, row);
        for (size_t x = 0, at = y * stack->width; x < stack->width; x++, at++) {
            int levels = sample_at(clean.planes[c], clean.depth, at) -
                         sample_at(noisy.planes[c], noisy.depth, at);
            store(stack, channel_row(stack, frame, c, y) + (ptrdiff_t)x * stack->column_stride,
                  fmin(fmax(row[x] + levels * step, range.low), range.high), row[x]);
        }
    }
    return SVDIMG_OK;
}
