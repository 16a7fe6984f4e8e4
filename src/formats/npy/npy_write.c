/* Planes, factors and principal components as .npy files. */
#include "formats/npy/npy.h"

#include "base/parallel.h"
#include "base/scoped.h"
#include "formats/common/strips.h"

enum { TILE = 32 };

typedef struct {
    const raster *shape;
    size_t samples;  /* that are interleaved */
    strip_plan rows; /* of all the pages, one after another */
    uint8_t *entries;
} raster_writing;

static svdimg_status write_strip(void *job, size_t index, void *scratch)
{
    (void)scratch;
    const raster_writing *writing = job;
    const raster *shape = writing->shape;
    size_t row_bytes = shape->width * writing->samples * entry_bytes(shape->type);
    strip_span strip = strip_at(writing->rows, index);
    for (size_t row = strip.top; row < strip.end; row++)
        raster_get_row(shape, row / shape->height * writing->samples, writing->samples,
                       row % shape->height, writing->entries + row * row_bytes);
    return SVDIMG_OK;
}

svdimg_status npy_write_raster(svdimg_context *context, const raster *shape, picture_job *pages,
                               size_t count, byte_buffer *file)
{
    for (picture_job *page = pages; page < pages + count; page++) {
        metadata_remove(&page->image.metadata, SVDIMG_META_ARRANGEMENT);
        if (page->image.metadata.count)
            drop_metadata(page);
    }
    const file_order *order = &shape->order;
    size_t lengths[NPY_MAX_AXES] = {order->pages}, axes = order->pages > 0;
    if (order->samples && order->planar)
        lengths[axes++] = order->samples;
    lengths[axes++] = shape->height;
    lengths[axes++] = shape->width;
    bool has_colours_last = shape->channels > 1 && order->samples > frame_planes(shape);
    if (has_colours_last)
        lengths[axes++] = raster_frames(shape);
    if (order->samples && !order->planar)
        lengths[axes++] = has_colours_last ? frame_planes(shape) : order->samples;
    size_t samples = order->planar ? 1 : page_samples(order);
    raster_writing writing = {shape, samples,
                              plan_strips(shape->count / samples * shape->height,
                                          divide_up(1 << 18, shape->width * samples)),
                              npy_append(file, shape->type, axes, lengths)};
    if (!writing.entries)
        return FAIL_MEMORY(context);
    return parallel_for(context, writing.rows.count, 0, write_strip, &writing);
}

/* Each left vector becomes a column. Tiles keep both sides of the copy in the cache. */
static void write_columns(const svdimg_factors *factors, uint8_t *to)
{
    for (size_t top = 0; top < factors->rows; top += TILE)
        for (size_t k = 0; k < factors->rank; k++)
            for (size_t y = top; y < min_size(top + TILE, factors->rows); y++)
                memcpy(to + (y * factors->rank + k) * sizeof(double),
                       &factors->u[k * factors->rows + y], sizeof(double));
}

svdimg_status svdimg_write_npy(svdimg_context *context, const svdimg_factors *factors, int channels,
                               svdimg_npy_part part, svdimg_bytes *file)
{
    CALL(context);
    *file = (svdimg_bytes){0};
    if (channels < 1 || channels > SVDIMG_MAX_CHANNELS || (unsigned)part > SVDIMG_NPY_VT)
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "there are 1 to 3 channels, and three parts");
    for (int c = 1; c < channels; c++)
        if (factors[c].rows != factors->rows || factors[c].columns != factors->columns ||
            factors[c].rank != factors->rank)
            return FAIL(context, SVDIMG_BAD_ARGUMENT, "the channels' factors differ in shape");
    const size_t lengths[] = {factors->rows, 1, factors->columns};
    size_t each = lengths[part] * factors->rank * sizeof(double);
    TRY(context_admit(context, (double)each * channels));

    byte_buffer buffer = {0};
    const size_t shape[] = {(size_t)channels, part == SVDIMG_NPY_U ? factors->rows : factors->rank,
                            part == SVDIMG_NPY_U ? factors->rank : factors->columns};
    uint8_t *to = npy_append(&buffer, SVDIMG_ENTRIES_DOUBLE, part == SVDIMG_NPY_S ? 2 : 3, shape);
    for (int c = 0; to && each && c < channels; c++, to += each)
        if (part == SVDIMG_NPY_U)
            write_columns(&factors[c], to);
        else
            memcpy(to, part == SVDIMG_NPY_S ? factors[c].sigma : factors[c].v, each);
    return buffer_finish(context, &buffer, file);
}

svdimg_status svdimg_write_pca_npy(svdimg_context *context, const svdimg_pca *pca,
                                   svdimg_pca_npy content, svdimg_bytes *file)
{
    CALL(context);
    *file = (svdimg_bytes){0};
    const svdimg_model *model = &pca->model;
    bool of_scores = content == SVDIMG_NPY_SCORES;
    const double *numbers = of_scores ? model->scores : model->directions;
    if (!numbers || (unsigned)content > SVDIMG_NPY_SCORES)
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "the fit has no such array");
    size_t shape[4] = {of_scores ? model->observations : model->components,
                       of_scores ? model->components : model->features},
           axes = 2;
    size_t count = shape[0] * shape[1], pixels = model->width * model->height;
    size_t channels = !of_scores && model->kind == SVDIMG_PCA_IMAGES ? model->features / pixels : 0;
    if (channels) {
        memcpy(shape + 1, (size_t[]){model->height, model->width, channels}, 3 * sizeof *shape);
        axes = channels > 1 ? 4 : 3;
    }
    byte_buffer buffer = {0};
    uint8_t *to = npy_append(&buffer, SVDIMG_ENTRIES_DOUBLE, axes, shape);
    /* The model has a picture's channels one after another, and the file has them last. */
    size_t run = channels > 1 ? pixels : count, step = max_size(channels, 1);
    for (size_t i = 0; to && i * run < count; i++)
        copy_entries(to + (i / step * step * run + i % step) * sizeof(double),
                     (ptrdiff_t)(step * sizeof(double)), numbers + i * run, sizeof(double), run,
                     sizeof(double));
    return buffer_finish(context, &buffer, file);
}

svdimg_status svdimg_write_band_scores(svdimg_context *context, const svdimg_pca *pca,
                                       const svdimg_image *images, const svdimg_stack *stack,
                                       svdimg_bytes *file)
{
    CALL(context);
    *file = (svdimg_bytes){0};
    const svdimg_model *model = &pca->model;
    SCOPED(buffer_free) byte_buffer buffer = {0};
    void *scores = npy_append(&buffer, SVDIMG_ENTRIES_FLOAT, 3,
                              (size_t[]){model->components, model->height, model->width});
    if (scores)
        TRY(svdimg_band_scores(context, pca, images, stack, scores));
    return buffer_finish(context, &buffer, file);
}
