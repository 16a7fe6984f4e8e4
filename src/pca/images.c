/* Principal components of whole pictures: eigenfaces. */
#include "pca/images.h"

#include "base/context.h"
#include "base/options.h"
#include "base/parallel.h"
#include "image/image.h"
#include "pca/fit.h"
#include "pca/match.h"
#include "pca/names.h"
#include "stack/samples.h"

#include <math.h>

static const double DEFAULT_VARIANCE = 0.95;

svdimg_status pictures_check(svdimg_context *context, const svdimg_image *images, size_t count)
{
    if (count == 0)
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "there are no pictures");
    for (size_t i = 0; i < count; i++) {
        TRY(image_check(context, &images[i]));
        if (images[i].width != images->width || images[i].height != images->height)
            return FAIL(context, SVDIMG_BAD_ARGUMENT,
                        "picture %zu is %zu x %zu, and the first is %zu x %zu", i + 1,
                        images[i].width, images[i].height, images->width, images->height);
    }
    return SVDIMG_OK;
}

void read_samples(const svdimg_image *image, int channel, size_t first, size_t count,
                  double *values)
{
    const void *plane = image->planes[channel];
    if (image->depth == 16)
        for (size_t i = 0; i < count; i++)
            values[i] = sample_at(plane, 16, first + i) * (1.0 / 65535);
    else
        for (size_t i = 0; i < count; i++)
            values[i] = sample_at(plane, 8, first + i) * (1.0 / 255);
}

void picture_features(const svdimg_image *image, int channels, double *features)
{
    size_t pixels = image->width * image->height;
    double unit = 1.0 / sample_peak(image->depth);
    if (image->channels > channels) /* the very greys of svdimg_image_to_gray() */
        for (size_t i = 0; i < pixels; i++)
            features[i] = round(luma_at(image->planes, image->depth, i) / 1000.0) * unit;
    else
        for (int c = 0; c < channels; c++)
            read_samples(image, c % image->channels, 0, pixels, features + (size_t)c * pixels);
}

/* Each picture is a row of the matrix, with the channels and the depth of `shape`. */
typedef struct {
    const svdimg_image *images;
    svdimg_pixels shape;
    char *matrix;
} gather_job;

static svdimg_status gather_picture(void *argument, size_t index, void *scratch)
{
    const gather_job *job = argument;
    svdimg_image image = job->images[index];
    image.alpha = NULL;
    size_t bytes = image.width * sample_bytes(job->shape.depth);
    char *to = job->matrix + index * (size_t)job->shape.channels * image.height * bytes;
    for (int c = 0; c < job->shape.channels; c++)
        for (size_t y = 0; y < image.height; y++)
            to = mempcpy(to, converted_row(&image, &job->shape, c, y, scratch), bytes);
    return SVDIMG_OK;
}

static svdimg_status fit_pictures(svdimg_context *context, matrix_view data, size_t width,
                                  size_t height, const char *const *names,
                                  const svdimg_pca_options *pca_options,
                                  const svdimg_options *options, svdimg_pca *pca)
{
    svdimg_pca_options chosen = pca_options ? *pca_options : (svdimg_pca_options){0};
    chosen.variance = chosen.variance == 0 ? DEFAULT_VARIANCE : chosen.variance;
    SCOPED(svdimg_pca_free)
    svdimg_pca fit = {.model = {SVDIMG_PCA_IMAGES, .width = width, .height = height}};
    bool kept_only = option_value(options, SVDIMG_OPTION_KEPT_ONLY, 0) != 0;
    TRY(pca_fit(context, data, &chosen, kept_only, &fit));
    TRY(names_copy(context, names, 1, data.rows, &fit.model.names));
    *pca = TAKE(fit);
    return SVDIMG_OK;
}

svdimg_status svdimg_pca_images_with(svdimg_context *context, const svdimg_image *images,
                                     const char *const *names, size_t count,
                                     const svdimg_pca_options *pca_options,
                                     const svdimg_options *options, svdimg_pca *pca)
{
    CALL(context);
    *pca = (svdimg_pca){0};
    TRY(pictures_check(context, images, count));
    svdimg_pixels shape = {.channels = 1, .depth = 8};
    for (const svdimg_image *image = images; image < images + count; image++) {
        shape.channels = image->channels > shape.channels ? image->channels : shape.channels;
        shape.depth = image->depth > shape.depth ? image->depth : shape.depth;
    }
    size_t features = images->width * images->height * (size_t)shape.channels;
    SCOPED_BLOCK char *matrix = allocate(count, features * sample_bytes(shape.depth));
    if (!matrix)
        return FAIL_MEMORY(context);
    TRY(parallel_for(context, count, images->width * sizeof(uint16_t), gather_picture,
                     &(gather_job){images, shape, matrix}));
    matrix_view data = matrix_of(
        matrix, shape.depth == 16 ? SVDIMG_ENTRIES_UINT16 : SVDIMG_ENTRIES_UINT8, count, features);
    data.unit = sample_peak(shape.depth);
    return fit_pictures(context, data, images->width, images->height, names, pca_options, options,
                        pca);
}

/* A sample that any frame lacks is zero in all, and so has no variance. */
static void gather_frames(const svdimg_stack *stack, double *row, char *matrix)
{
    size_t bytes = entry_bytes(stack->type), bands = frame_bands(stack), width = stack->width;
    size_t frame_bytes = bands * stack->height * width * bytes;
    double mark = missing_mark(stack);
    bool *lacking = (bool *)(row + width);
    for (size_t line = 0; line < bands * stack->height; line++, matrix += width * bytes) {
        size_t c = line / stack->height, y = line % stack->height;
        memset(lacking, 0, width);
        for (size_t frame = 0; frame < stack->frames; frame++) {
            read_band_row(stack, frame * bands + c, y, row);
            for (size_t x = 0; x < width; x++)
                lacking[x] |= is_missing(row[x], mark);
        }
        for (size_t frame = 0; frame < stack->frames; frame++) {
            const char *from = channel_row(stack, frame, c, y);
            for (size_t x = 0; x < width; x++, from += stack->column_stride)
                memcpy(matrix + frame * frame_bytes + x * bytes,
                       lacking[x] ? (const void *)&(double){0} : from, bytes);
        }
    }
}

svdimg_status svdimg_pca_stack_images(svdimg_context *context, const svdimg_stack *stack,
                                      const char *const *names,
                                      const svdimg_pca_options *pca_options,
                                      const svdimg_options *options, svdimg_pca *pca)
{
    CALL(context);
    *pca = (svdimg_pca){0};
    TRY(stack_check(context, stack));
    size_t features = frame_bands(stack) * stack->width * stack->height;
    SCOPED_BLOCK char *matrix = allocate(stack->frames, features * entry_bytes(stack->type));
    SCOPED_BLOCK double *row = allocate(stack->width, sizeof(double) + sizeof(bool));
    if (!matrix || !row)
        return FAIL_MEMORY(context);
    gather_frames(stack, row, matrix);
    matrix_view data = matrix_of(matrix, stack->type, stack->frames, features);
    data.unit = type_peak(stack->type);
    return fit_pictures(context, data, stack->width, stack->height, names, pca_options, options,
                        pca);
}

svdimg_status svdimg_pca_images(svdimg_context *context, const svdimg_image *images,
                                const char *const *names, size_t count,
                                const svdimg_pca_options *options, svdimg_pca *pca)
{
    return svdimg_pca_images_with(context, images, names, count, options, NULL, pca);
}

svdimg_status svdimg_match_image(svdimg_context *context, const svdimg_model *model,
                                 const svdimg_image *image, svdimg_matches *matches)
{
    CALL(context);
    *matches = (svdimg_matches){0};
    TRY(image_check(context, image));
    if (model->kind != SVDIMG_PCA_IMAGES)
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "the model was not fitted to whole pictures");
    if (image->width != model->width || image->height != model->height)
        return FAIL(context, SVDIMG_BAD_ARGUMENT,
                    "it is %zu x %zu, and the model's pictures are %zu x %zu; crop or scale it",
                    image->width, image->height, model->width, model->height);
    SCOPED_BLOCK double *features = allocate(model->features, sizeof *features);
    if (!features)
        return FAIL_MEMORY(context);
    picture_features(image, model_channels(model), features);
    return pca_match(context, model, features, 1, matches);
}
