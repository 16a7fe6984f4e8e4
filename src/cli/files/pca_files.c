#include "cli/files/pca_files.h"

#include "cli/print/message.h"

#include <string.h>

enum { BANDS_AT_ONCE = 16 };

typedef enum {
    SCREE,
    SCATTER,
    SCORES,
    LOADINGS,
    RECONSTRUCTED,
    MODEL,
    COMPONENT_ARRAY,
    SCORE_ARRAY,
    FALSE_COLOR,
    MEAN,
    COMPONENT_SHEET,
    RECONSTRUCTION_SHEET,
    FILE_COUNT,
} pca_file;

enum {
    TABLE = 1 << SVDIMG_PCA_TABLE,
    IMAGES = 1 << SVDIMG_PCA_IMAGES,
    BANDS = 1 << SVDIMG_PCA_BANDS
};

static const struct {
    const char *name;
    int kinds;
} FILES[FILE_COUNT] = {
    [SCREE] = {"scree.svg", TABLE | IMAGES | BANDS},
    [SCATTER] = {"scatter.svg", TABLE | IMAGES},
    [SCORES] = {"scores.csv", TABLE | IMAGES},
    [LOADINGS] = {"loadings.csv", TABLE},
    [RECONSTRUCTED] = {"reconstructed.csv", TABLE},
    [MODEL] = {"model.svdm", TABLE | IMAGES},
    [COMPONENT_ARRAY] = {"components.npy", TABLE | IMAGES | BANDS},
    [SCORE_ARRAY] = {"scores.npy", TABLE | IMAGES | BANDS},
    [FALSE_COLOR] = {"false-color.png", BANDS},
    [MEAN] = {"mean.png", IMAGES},
    [COMPONENT_SHEET] = {"components.png", IMAGES},
    [RECONSTRUCTION_SHEET] = {"reconstructions.png", IMAGES},
};

static phrase component_name(size_t index)
{
    return numbered_name("component", index + 1);
}

static size_t component_pictures(const pca_job *job)
{
    return job->kind == SVDIMG_PCA_TABLE ? 0 : job->pca.model.components;
}

bool pca_files_check(const pca_job *job)
{
    for (int i = 0; i < FILE_COUNT; i++)
        if (FILES[i].kinds & 1 << job->kind && !folder_check(&job->folder, FILES[i].name))
            return false;

    return true;
}

/* Fills in the bytes or the picture. */
static svdimg_status make_file(const pca_job *job, pca_file which, svdimg_bytes *bytes,
                               svdimg_image *picture)
{
    svdimg_context *context = job->context;
    const svdimg_pca *pca = &job->pca;
    const svdimg_table *table = job->kind == SVDIMG_PCA_TABLE ? &job->table : NULL;
    switch (which) {
    case SCREE:
        return svdimg_write_scree_plot(context, pca, job->title, bytes);
    case SCATTER:
        return svdimg_write_scatter_plot(context, pca, job->title, bytes);
    case SCORES:
        return svdimg_write_pca_csv(context, pca, table, SVDIMG_CSV_SCORES, bytes);
    case LOADINGS:
        return svdimg_write_pca_csv(context, pca, table, SVDIMG_CSV_LOADINGS, bytes);
    case RECONSTRUCTED:
        return svdimg_write_pca_csv(context, pca, table, SVDIMG_CSV_RECONSTRUCTED, bytes);
    case MODEL:
        return svdimg_write_model(context, &pca->model, bytes);
    case COMPONENT_ARRAY:
        return svdimg_write_pca_npy(context, pca, SVDIMG_NPY_COMPONENTS, bytes);
    case SCORE_ARRAY:
        return svdimg_write_pca_npy(context, pca, SVDIMG_NPY_SCORES, bytes);
    case FALSE_COLOR:
        return job->images ? svdimg_draw_false_color(context, pca, job->images, picture)
                           : svdimg_draw_stack_false_color(context, pca, &job->stack, picture);
    case MEAN:
        return svdimg_draw_mean(context, pca, picture);
    case COMPONENT_SHEET:
        return svdimg_draw_component_sheet(context, pca, picture);
    default:
        return svdimg_draw_reconstruction_sheet(context, pca, job->images, picture);
    }
}

static bool write_file(const pca_job *job, pca_file which)
{
    const char *name = FILES[which].name;
    SCOPED(svdimg_bytes_free) svdimg_bytes bytes = {0};
    SCOPED(svdimg_image_free) svdimg_image picture = {0};
    return succeeded(job->context, name, make_file(job, which, &bytes, &picture)) &&
           (bytes.data ? folder_write(&job->folder, name, bytes.data, bytes.size)
                       : folder_write_png(&job->folder, job->context, name, &picture));
}

/* Bands are drawn several at a time, since each pass reads all of them. */
static bool write_components(const pca_job *job, const svdimg_stack *scores, size_t first,
                             size_t count)
{
    svdimg_image pictures[BANDS_AT_ONCE];
    svdimg_status status =
        job->kind == SVDIMG_PCA_IMAGES
            ? svdimg_draw_component(job->context, &job->pca, first, pictures)
        : job->images
            ? svdimg_draw_bands(job->context, &job->pca, job->images, first, count, pictures)
            : svdimg_stack_frame(job->context, scores, first, pictures);
    bool done = succeeded(job->context, component_name(first).text, status);
    for (size_t k = 0; k < count; k++) {
        done = done && folder_write_png(&job->folder, job->context, component_name(first + k).text,
                                        &pictures[k]);
        svdimg_image_free(&pictures[k]);
    }
    return done;
}

/* The mean and the reconstructions are drawn from 0 to 1, which suits only pictures. */
static bool is_written(const pca_job *job, pca_file which)
{
    return FILES[which].kinds & 1 << job->kind &&
           (job->images || (which != MEAN && which != RECONSTRUCTION_SHEET));
}

static bool is_leftover(const void *argument, const char *name)
{
    const pca_job *job = argument;
    for (pca_file i = 0; i < FILE_COUNT; i++)
        if (strcmp(name, FILES[i].name) == 0)
            return !is_written(job, i);
    return number_in_name("component", name) > component_pictures(job);
}

/* *scores borrows the samples that end the file. */
static bool write_band_scores(const pca_job *job, svdimg_bytes *file, svdimg_stack *scores)
{
    const svdimg_model *model = &job->pca.model;
    const char *name = FILES[SCORE_ARRAY].name;
    if (!succeeded(
            job->context, name,
            svdimg_write_band_scores(job->context, &job->pca, job->images, &job->stack, file)))
        return false;
    size_t row = model->width * sizeof(float), frame = model->height * row;
    *scores = (svdimg_stack){model->components,
                             model->width,
                             model->height,
                             1,
                             SVDIMG_ENTRIES_FLOAT,
                             file->data + file->size - model->components * frame,
                             .frame_stride = (ptrdiff_t)frame,
                             .row_stride = (ptrdiff_t)row,
                             .column_stride = sizeof(float)};
    return folder_write(&job->folder, name, file->data, file->size);
}

bool pca_files_write(const pca_job *job)
{
    SCOPED(svdimg_bytes_free) svdimg_bytes file = {0};
    svdimg_stack scores = {0};
    bool done = true, of_bands = job->kind == SVDIMG_PCA_BANDS;
    for (pca_file i = 0; done && i < FILE_COUNT; i++)
        done = !is_written(job, i) ||
               (of_bands && i == SCORE_ARRAY ? write_band_scores(job, &file, &scores)
                                             : write_file(job, i));
    if (job->images)
        svdimg_bytes_free(&file);
    size_t count = component_pictures(job), step = of_bands && job->images ? BANDS_AT_ONCE : 1;
    for (size_t first = 0; done && first < count; first += step)
        done = write_components(job, &scores, first, count - first < step ? count - first : step);
    return done && folder_finish(&job->folder, is_leftover, job);
}
