/* Principal components of whole pictures: eigenfaces. */
#include "pca/pictures.h"

#include "base/context.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "image/image.h"
#include "image/rows.h"
#include "pca/labels.h"

static const double DEFAULT_VARIANCE = 0.95;

typedef struct {
    const svdimg_image *images;
    int channels;
} picture_source;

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

/* The very greys of svdimg_image_to_gray(), mixed in a copy of a little of the red at a time. */
static void read_greys(const svdimg_image *image, double *values)
{
    uint16_t greys[4096];
    svdimg_image part = {.depth = image->depth, .planes = {greys}};
    size_t pixels = image->width * image->height, bytes = sample_bytes(image->depth);
    for (size_t first = 0; first < pixels; first += COUNT_OF(greys)) {
        size_t count = min_size(COUNT_OF(greys), pixels - first);
        memcpy(greys, (char *)image->planes[0] + first * bytes, count * bytes);
        for (int c = 1; c < image->channels; c++)
            part.planes[c] = (char *)image->planes[c] + first * bytes;
        SIMD_CALL(mix_to_gray)(part.planes, count, image->depth);
        read_samples(&part, 0, 0, count, values + first);
    }
}

void picture_features(const svdimg_image *image, int channels, double *features)
{
    size_t pixels = image->width * image->height;
    if (image->channels > channels)
        read_greys(image, features);
    else
        for (int c = 0; c < channels; c++)
            read_samples(image, c % image->channels, 0, pixels, features + (size_t)c * pixels);
}

static void read_pictures(const void *argument, size_t first, size_t count, double *strip)
{
    const picture_source *source = argument;
    size_t features = source->images->width * source->images->height * (size_t)source->channels;
    for (size_t i = 0; i < count; i++)
        picture_features(&source->images[first + i], source->channels, strip + i * features);
}

static void read_picture_bytes(const void *argument, size_t index, uint8_t *samples)
{
    const picture_source *source = argument;
    const svdimg_image *image = &source->images[index];
    size_t pixels = image->width * image->height;
    for (int c = 0; c < source->channels; c++)
        memcpy(samples + (size_t)c * pixels, image->planes[c % image->channels], pixels);
}

svdimg_status svdimg_pca_images(svdimg_context *context, const svdimg_image *images,
                                const char *const *names, size_t count,
                                const svdimg_pca_options *options, svdimg_pca *pca)
{
    CALL(context);
    *pca = (svdimg_pca){0};
    TRY(pictures_check(context, images, count));
    picture_source source = {images, 1};
    for (size_t i = 0; i < count; i++)
        source.channels = images[i].channels > 1 ? images[i].channels : source.channels;
    svdimg_pca_options chosen = options ? *options : (svdimg_pca_options){0};
    chosen.variance = chosen.variance == 0 ? DEFAULT_VARIANCE : chosen.variance;
    pca->model =
        (svdimg_model){.kind = SVDIMG_PCA_IMAGES, .width = images->width, .height = images->height};
    size_t features = images->width * images->height * (size_t)source.channels;
    pca_data data = {count, features, false, read_pictures, &source, read_picture_bytes};
    for (size_t i = 0; i < count; i++)
        data.read_bytes = images[i].depth == 8 ? data.read_bytes : NULL;
    svdimg_status status = pca_fit(context, &data, &chosen, false, pca);
    release(pca->covariance);
    pca->covariance = NULL;
    if (status == SVDIMG_OK)
        status = names_copy(context, names, 1, count, &pca->model.names);
    if (status != SVDIMG_OK)
        svdimg_pca_free(pca);
    return status;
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
    picture_source source = {image, model_channels(model)};
    return pca_match(context, model,
                     &(pca_data){1, model->features, false, read_pictures, &source, NULL}, matches);
}
