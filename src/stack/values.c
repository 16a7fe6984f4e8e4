#include "stack/values.h"

#include "base/context.h"
#include "base/parallel.h"
#include "image/planes.h"
#include "stack/fill.h"

/* The patch coder holds some rows of every eigenpicture. Those may take this many bytes, and half a
 * byte for each sample of the stack. */
static const double SPARE_BYTES = 26e6, BYTES_PER_COLUMN = 800;
enum { PADDING_COLUMNS = 128, FEWEST_PICTURES = 16 };

static svdimg_status make_sketch(void *argument, size_t index, void *scratch)
{
    (void)scratch;
    const stack_values *values = argument;
    const band_scale *band = &values->bands[index];
    return band->sketch ? sketch_band(values->stack, index, band->low, band->scale, band->sketch)
                        : SVDIMG_OK;
}

svdimg_status stack_values_prepare(stack_values *values, const tally *tallies)
{
    const svdimg_stack *stack = values->stack;
    if (!(values->bands = allocate_zeroed(band_count(stack), sizeof *values->bands)))
        return FAIL_MEMORY(values->context);
    for (size_t i = 0; i < band_count(stack); i++) {
        span limits = span_of_frame(values->contents, i / frame_bands(stack));
        band_scale *band = &values->bands[i];
        band->low = limits.low;
        band->scale = limits.high > limits.low ? 1 / (limits.high - limits.low) : 0;
        if (tallies[i].count > 0) {
            double mean = (tallies[i].sum / tallies[i].count - band->low) * band->scale;
            band->mean = (float)fmin(fmax(mean, 0), 1);
        }
        if (tallies[i].count < (double)frame_pixels(stack) &&
            !(band->sketch = allocate(sketch_floats(stack), sizeof(float))))
            return FAIL_MEMORY(values->context);
    }
    return parallel_for(values->context, band_count(stack), 0, make_sketch, values);
}

void stack_values_free(stack_values *values)
{
    for (size_t i = 0; values->bands && i < band_count(values->stack); i++)
        release(values->bands[i].sketch);
    release(values->bands);
    values->bands = NULL;
}

void read_values(const stack_values *values, band_run run, float offset, float *to)
{
    const band_scale *band = &values->bands[run.band];
    _Alignas(64) double samples[RUN];
    read_run_of(values->stack, run, samples);
    SIMD_CALL(samples_to_values)(samples, run.count, band->low, band->scale, offset, to);
    if (band->sketch)
        fill_run(values->stack, band->sketch, run, samples, offset, to);
}

size_t most_pictures(const svdimg_stack *stack)
{
    double samples = (double)band_count(stack) * (double)frame_pixels(stack);
    double each = BYTES_PER_COLUMN * (double)(stack->width + PADDING_COLUMNS);
    size_t most =
        (size_t)fmin(fmax((SPARE_BYTES + samples / 2) / each, FEWEST_PICTURES), MAX_PLANES);
    return min_size(most, frame_pixels(stack));
}

svdimg_status explained(svdimg_context *context, svdimg_status status)
{
    if (status == SVDIMG_OUT_OF_MEMORY)
        return FAIL_MEMORY(context);
    return status == SVDIMG_OK ? status : FAIL(context, status, "the SVD did not converge");
}
