/* Principal components of whole pictures: eigenfaces. */
#include "pca/images.h"

#include "base/context.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "image/image.h"
#include "image/rows.h"
#include "pca/fit.h"
#include "pca/match.h"
#include "pca/names.h"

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

typedef struct {
    const svdimg_image *images;
    int channels, depth; /* the most of any */
    char *matrix;
} gather_job;

static svdimg_status gather_picture(void *argument, size_t index, void *scratch)
{
    (void)scratch;
    const gather_job *job = argument;
    const svdimg_image *image = &job->images[index];
    size_t pixels = image->width * image->height, bytes = pixels * sample_bytes(job->depth);
    for (int c = 0; c < job->channels; c++) {
        const void *plane = image->planes[c % image->channels];
        void *to = job->matrix + (index * (size_t)job->channels + (size_t)c) * bytes;
        if (image->depth == job->depth)
            memcpy(to, plane, bytes);
        else
            for (size_t i = 0; i < pixels; i++)
                sample_set(to, 16, i, sample_at(plane, 8, i) * (UINT16_MAX / UINT8_MAX));
    }
    return SVDIMG_OK;
}

static svdimg_status fit_pictures(svdimg_context *context, gather_job *job, size_t count,
                                  const svdimg_pca_options *options, svdimg_pca *pca)
{
    size_t features = pca->model.width * pca->model.height * (size_t)job->channels;
    matrix_view data = matrix_of(
        NULL, job->depth == 16 ? SVDIMG_ENTRIES_UINT16 : SVDIMG_ENTRIES_UINT8, count, features);
    data.unit = sample_peak(job->depth);
    TRY(context_admit(context, matrix_bytes(&data) + pca_fit_bytes(context, &data, options)));
    data.entries = job->matrix = allocate(count, features * sample_bytes(job->depth));
    if (!job->matrix)
        return FAIL_MEMORY(context);
    TRY(parallel_for(context, count, 0, gather_picture, job));
    return pca_fit(context, data, options, pca);
}

svdimg_status svdimg_pca_images(svdimg_context *context, const svdimg_image *images,
                                const char *const *names, size_t count,
                                const svdimg_pca_options *options, svdimg_pca *pca)
{
    CALL(context);
    *pca = (svdimg_pca){0};
    TRY(pictures_check(context, images, count));
    gather_job job = {images, 1, 8, NULL};
    for (const svdimg_image *image = images; image < images + count; image++) {
        job.channels = image->channels > job.channels ? image->channels : job.channels;
        job.depth = image->depth > job.depth ? image->depth : job.depth;
    }
    svdimg_pca_options chosen = options ? *options : (svdimg_pca_options){0};
    chosen.variance = chosen.variance == 0 ? DEFAULT_VARIANCE : chosen.variance;
    pca->model =
        (svdimg_model){.kind = SVDIMG_PCA_IMAGES, .width = images->width, .height = images->height};
    svdimg_status status = fit_pictures(context, &job, count, &chosen, pca);
    release(job.matrix);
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
    double *features = allocate(model->features, sizeof *features);
    if (!features)
        return FAIL_MEMORY(context);
    picture_features(image, model_channels(model), features);
    svdimg_status status = pca_match(context, model, features, 1, matches);
    release(features);
    return status;
}
