/* An array as planes: which axes are the picture's, and the copy. */
#include "formats/npy/npy.h"

#include "base/options.h"
#include "base/parallel.h"
#include "base/random.h"
#include "formats/common/strips.h"

#include <float.h>
#include <math.h>
#include <tiff.h>

static svdimg_status choose_type(svdimg_context *context, const npy_array *array,
                                 svdimg_entry_type *type)
{
    for (*type = SVDIMG_ENTRIES_UINT8; *type <= SVDIMG_ENTRIES_DOUBLE; ++*type)
        if (*type != SVDIMG_ENTRIES_INT8 && NPY_KINDS[*type] == array->kind &&
            entry_bytes(*type) == array->bytes)
            return SVDIMG_OK;
    return FAIL(context, SVDIMG_UNSUPPORTED,
                "%zu-bit %s samples are not read; save them as " SAMPLE_TYPES, 8 * array->bytes,
                array->kind == 'b'   ? "boolean"
                : array->kind == 'u' ? "unsigned"
                : array->kind == 'i' ? "signed"
                                     : "floating-point");
}

/* The mean of the root of the difference between entries that far apart along the axis. The root
 * keeps a few large ones, as at the edge of missing data, from deciding. */
static double roughness(const npy_array *array, size_t axis, size_t distance)
{
    enum { PAIRS = 2048 };
    distance = min_size(distance, array->shape[axis] - 1);
    uint64_t state = 1;
    double sum = DBL_MIN;
    for (int pair = 0; pair < PAIRS; pair++) {
        size_t at = 0;
        for (size_t i = 0; i < array->axes; i++)
            at += random_bits(&state) % (array->shape[i] - (i == axis ? distance : 0)) * array->strides[i];
        double step = npy_number(array, at + distance * array->strides[axis]) - npy_number(array, at);
        sum += isfinite(step) ? sqrt(fabs(step)) : 0;
    }
    return sum;
}

/* How unlike the middle of the last three axes it is, in length and in roughness. */
static double strangeness(const npy_array *array, size_t axis)
{
    size_t middle = array->axes - 2;
    double sum = fabs(log((double)array->shape[axis] / (double)array->shape[middle])) / 2;
    for (size_t distance = 1; distance <= 9; distance *= 3)
        sum += fmin(fabs(log(roughness(array, axis, distance) / roughness(array, middle, distance))), 1);
    return sum;
}

/* The middle axis is a picture's either way, and a picture's two axes are much alike. In doubt the
 * frames come first, as is usual. */
static bool frames_come_last(const npy_array *array)
{
    size_t first = array->axes - 3, last = array->axes - 1;
    if (array->shape[first] == 1 || array->shape[last] == 1)
        return array->shape[first] > 1;
    return strangeness(array, last) > strangeness(array, first) + 0.25;
}

svdimg_status npy_survey(svdimg_context *context, const npy_array *array,
                         const svdimg_options *options, raster *shape)
{
    if (array->axes < 2)
        return FAIL(context, SVDIMG_UNSUPPORTED, "an array of %s is no picture or stack",
                    array->axes ? "one axis" : "no axes");
    *shape = (raster){.channels = 1, .order = {SVDIMG_NPY, .photometric = PHOTOMETRIC_MINISBLACK}};
    TRY(choose_type(context, array, &shape->type));
    double axis = option_value(options, SVDIMG_OPTION_FRAME_AXIS, SVDIMG_AXIS_AUTO);
    if (axis != SVDIMG_AXIS_AUTO && axis != SVDIMG_AXIS_FIRST && axis != SVDIMG_AXIS_LAST)
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "the frames' axis is none of svdimg_frame_axis");
    arrangement *order = &shape->order;
    size_t last = array->shape[array->axes - 1];
    /* With three axes, naming one says that the array is a stack. */
    bool is_colour = array->axes == 3 ? axis == SVDIMG_AXIS_AUTO && has_levels(shape->type) && (last == 3 || last == 4)
                                      : array->axes > 3 && axis != SVDIMG_AXIS_LAST &&
                                            (last == 3 || (last == 4 && has_levels(shape->type)));
    bool interleaved = is_colour || (array->axes > 2 && (axis == SVDIMG_AXIS_AUTO ? frames_come_last(array)
                                                                       : axis == SVDIMG_AXIS_LAST));
    if (is_colour) {
        shape->channels = 3;
        shape->alpha = last == 4;
        order->photometric = PHOTOMETRIC_RGB;
        order->extra = shape->alpha ? EXTRASAMPLE_UNASSALPHA : EXTRASAMPLE_UNSPECIFIED;
    }
    order->samples = interleaved ? last : 0;
    order->axes = array->axes - 2 - interleaved;
    shape->count = page_samples(order);
    for (size_t i = 0; i < order->axes; i++)
        shape->count *= order->pages[i] = array->shape[i];
    shape->height = array->shape[order->axes];
    shape->width = array->shape[order->axes + 1];
    return image_check_size(context, shape->width, shape->height);
}

typedef struct {
    const npy_array *array;
    const raster *shape;
} copying;

/* A task has a few rows of every plane. In Fortran's order it goes by narrow blocks, so that
 * neighbours in the file are read together whichever axis they lie along. */
enum { STRIP_ROWS = 16, BLOCK_WIDTH = 32 };

static size_t page_offset(const npy_array *array, const arrangement *order, size_t page)
{
    size_t offset = 0;
    for (size_t i = order->axes; i--; page /= order->pages[i])
        offset += page % order->pages[i] * array->strides[i];
    return offset;
}

static svdimg_status copy_strip(void *job, size_t index, void *scratch)
{
    (void)scratch;
    const npy_array *array = ((copying *)job)->array;
    const raster *shape = ((copying *)job)->shape;
    const size_t *strides = array->strides + shape->order.axes; /* down, across, between samples */
    size_t samples = page_samples(&shape->order), bytes = array->bytes;
    bool is_packed = strides[1] == samples * bytes && (samples == 1 || strides[2] == bytes);
    size_t block = is_packed ? shape->width : BLOCK_WIDTH;
    strip_span strip = strip_at(plan_strips(shape->height, STRIP_ROWS), index);
    for (size_t x = 0; x < shape->width; x += block)
        for (size_t plane = 0; plane < shape->count; plane += is_packed ? samples : 1) {
            const uint8_t *from = array->entries + page_offset(array, &shape->order, plane / samples) +
                                  plane % samples * strides[2] + x * strides[1];
            for (size_t y = strip.top; y < strip.end; y++)
                if (is_packed)
                    raster_set_pixels(shape, plane, samples, 0, y, block, from + y * strides[0]);
                else
                    copy_entries(raster_sample(shape, plane, x, y), (ptrdiff_t)bytes, from + y * strides[0],
                                 (ptrdiff_t)strides[1], min_size(block, shape->width - x), bytes);
        }
    for (size_t plane = 0; plane < shape->count && array->swapped; plane++)
        swap_entries(raster_sample(shape, plane, 0, strip.top), (strip.end - strip.top) * shape->width, bytes);
    return SVDIMG_OK;
}

svdimg_status npy_decode(svdimg_context *context, const npy_array *array, const raster *shape)
{
    return parallel_for(context, divide_up(shape->height, STRIP_ROWS), 0, copy_strip,
                        &(copying){array, shape});
}
