#include "codec/outcome.h"

#include "base/context.h"
#include "base/sizes.h"
#include "container/exact_planes.h"
#include "image/errors.h"
#include "image/image.h"
#include "image/rows.h"
#include "patch/encoder.h"

enum { RUN = 2048 };

typedef struct {
    const picture_planes *picture;
    _Atomic uint64_t squares[SVDIMG_MAX_CHANNELS]; /* integers add up the same in any order */
    double *unrounded;                             /* for each row, or NULL */
} error_meter;

static void measure_row(void *argument, size_t y, float *const *planes)
{
    error_meter *meter = argument;
    const svdimg_image *image = meter->picture->image;
    _Alignas(64) uint16_t decoded[SVDIMG_MAX_CHANNELS][RUN];
    size_t first = y * image->width, end = first + image->width;
    for (size_t at = first, count; at < end; at += count) {
        count = visible_run(image, image, &at, min_size(at + RUN, end));
        size_t x = at - first;
        if (!meter->unrounded) {
            SIMD_CALL(planes_to_channels)
            (meter->picture, planes, x, count, (void *[]){decoded[0], decoded[1], decoded[2]});
        }
        for (int c = 0; c < image->channels; c++) {
            const char *source = (char *)image->planes[c] + at * sample_bytes(image->depth);
            float offset = (float)meter->picture->colour.offsets[c];
            meter->squares[c] +=
                meter->unrounded
                    ? SIMD_CALL(distance_to_floats)(source, planes[c] + x, count, image->depth,
                                                    offset, &meter->unrounded[y])
                    : SIMD_CALL(squared_distance)(source, decoded[c], count, image->depth);
        }
    }
}

svdimg_status measure_error(const encode_request *request, plane_coder *coder, bool unrounded,
                            decoded_error *error)
{
    plane_shape shape = request->planes.shape;
    error_meter meter = {.picture = &request->picture};
    if (unrounded && !(meter.unrounded = allocate_zeroed(shape.height, sizeof(double))))
        return FAIL_MEMORY(request->context);
    svdimg_status status = coder->render(coder, (plane_visitor){measure_row, &meter});
    *error = (decoded_error){0};
    for (size_t c = 0; c < shape.count; c++)
        error->total += error->channels[c] = (double)meter.squares[c];
    for (size_t y = 0; unrounded && y < shape.height; y++)
        error->unrounded += meter.unrounded[y];
    release(meter.unrounded);
    return status;
}

/* In the whole layout, a file of grey as colour has three channels and so three residuals. */
static svdimg_image as_stored(const encode_request *request, svdimg_image image)
{
    if (request->grey_as_colour && request->frame.header.layout == SVDIMG_LAYOUT_WHOLE) {
        image.channels = 3;
        image.planes[1] = image.planes[2] = image.planes[0];
    }
    return image;
}

svdimg_status write_residual(const encode_request *request, plane_coder *coder,
                             byte_buffer *residual)
{
    const svdimg_image *image = request->picture.image;
    svdimg_image decoded;
    TRY(svdimg_image_create(request->context, image->width, image->height, image->channels,
                            image->depth, false, &decoded));
    picture_planes into = {&decoded, request->picture.colour};
    double squares[SVDIMG_MAX_CHANNELS];
    svdimg_status status =
        coder->render(coder, (plane_visitor){SIMD_CALL(write_picture_row), &into});
    if (status == SVDIMG_OK)
        status = image_distances(request->context, image, &decoded, squares);
    svdimg_image exact = as_stored(request, *image), guess = as_stored(request, decoded);
    if (status == SVDIMG_OK && squares[0] + squares[1] + squares[2] > 0)
        status = residual_write(request->context, residual, &exact, &guess);
    svdimg_image_free(&decoded);
    return status;
}

container contents_of(const encode_request *request, const coded_planes *coded)
{
    container contents = request->frame;
    contents.header.shape = as_stored(request, *request->picture.image);
    contents.header.colour = request->picture.colour;
    int offset = request->picture.colour.offsets[0];
    if (contents.header.shape.channels > request->picture.image->channels)
        contents.header.colour = (colour_axes){
            true, {{-AXIS_UNIT, -AXIS_UNIT, -AXIS_UNIT}}, .offsets = {offset, offset, offset}};
    else
        contents.header.grey_as_colour = request->grey_as_colour;
    contents.header.version = contents.header.layout == SVDIMG_LAYOUT_PATCH ? PATCH_VERSION : 1;
    contents.header.patch_size = coded->kept.patch_size;
    memcpy(contents.header.ranks, coded->kept.ranks, sizeof contents.header.ranks);
    contents.header.lossless = coded->error.total == 0 && !request->picture.image->alpha;
    contents.parts[PART_FACTORS] = reader_of(coded->factors.data, coded->factors.size);
    contents.parts[PART_RESIDUAL] = reader_of(coded->residual.data, coded->residual.size);
    return contents;
}
