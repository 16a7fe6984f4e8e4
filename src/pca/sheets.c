/* Pictures of a fit of pictures: its mean, its components, and sheets of many at once. */
#include "pca/images.h"

#include "base/context.h"
#include "base/parallel.h"
#include "base/sizes.h"

#include <math.h>
#include <string.h>

enum { SHEET_COMPONENTS = 100, SHEET_PICTURES = 200, SHEET_SIDE = 2400, GAP = 4, WHITE = 255 };

/* Tiles in rows. A single picture is a sheet of one, with no gaps. */
typedef struct sheet_job {
    const svdimg_pca *pca;
    const svdimg_image *images;
    void (*read_tile)(const struct sheet_job *job, size_t tile, double *features);
    size_t first, tiles;
    size_t pile; /* how many tiles in turn stand one above the other */
    bool single;
    size_t columns, shrink, gap, width, height; /* the last two of a tile */
    svdimg_image *sheet;
} sheet_job;

static void read_mean(const sheet_job *job, size_t tile, double *features)
{
    (void)tile;
    memcpy(features, job->pca->mean, job->pca->model.features * sizeof *features);
}

static void read_component(const sheet_job *job, size_t tile, double *features)
{
    const svdimg_model *model = &job->pca->model;
    const double *direction = model->directions + (job->first + tile) * model->features;
    double peak = 0;
    for (size_t j = 0; j < model->features; j++)
        peak = fabs(direction[j]) > peak ? fabs(direction[j]) : peak;
    for (size_t j = 0; j < model->features; j++)
        features[j] = 0.5 + direction[j] * (0.5 / peak);
}

/* Even tiles are pictures, and odd ones their reconstructions. Of too many, some are picked evenly.
 */
static void read_pair(const sheet_job *job, size_t tile, double *features)
{
    const svdimg_model *model = &job->pca->model;
    size_t index = tile / 2 * model->observations / (job->tiles / 2);
    if (tile % 2)
        svdimg_reconstruct(model, index, features);
    else
        picture_features(&job->images[index], model_channels(model), features);
}

static uint8_t shrunken_sample(const sheet_job *job, const double *plane, size_t x, size_t y)
{
    const svdimg_model *model = &job->pca->model;
    size_t left = x * job->shrink, right = min_size(left + job->shrink, model->width);
    size_t top = y * job->shrink, bottom = min_size(top + job->shrink, model->height);
    double sum = 0;
    for (size_t i = top; i < bottom; i++)
        for (size_t j = left; j < right; j++)
            sum += plane[i * model->width + j];
    double level = sum * WHITE / (double)((bottom - top) * (right - left)) + 0.5;
    return (uint8_t)(level > WHITE ? WHITE : level > 0 ? level : 0);
}

static svdimg_status draw_tile(void *argument, size_t tile, void *scratch)
{
    const sheet_job *job = argument;
    const svdimg_model *model = &job->pca->model;
    job->read_tile(job, tile, scratch);
    size_t column = tile / job->pile % job->columns, row = tile / job->pile / job->columns;
    size_t left = job->gap + column * (job->width + job->gap);
    size_t top =
        job->gap + row * job->pile * (job->height + job->gap) + tile % job->pile * job->height;
    for (int c = 0; c < job->sheet->channels; c++) {
        const double *plane = (const double *)scratch + (size_t)c * model->width * model->height;
        uint8_t *corner = (uint8_t *)job->sheet->planes[c] + top * job->sheet->width + left;
        for (size_t y = 0; y < job->height; y++)
            for (size_t x = 0; x < job->width; x++)
                corner[y * job->sheet->width + x] = shrunken_sample(job, plane, x, y);
    }
    return SVDIMG_OK;
}

static svdimg_status draw_sheet(svdimg_context *context, sheet_job job, svdimg_image *sheet)
{
    const svdimg_model *model = &job.pca->model;
    *sheet = (svdimg_image){0};
    if (model->kind != SVDIMG_PCA_IMAGES || job.first >= model->components ||
        (job.images && !model->scores))
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "the fit has no such picture");
    size_t piles = job.tiles / job.pile;
    job.columns = min_size(piles, (size_t)ceil(sqrt((double)job.tiles)));
    job.shrink =
        job.single ? 1 : divide_up(job.columns * max_size(model->width, model->height), SHEET_SIDE);
    job.gap = job.single ? 0 : GAP;
    job.width = divide_up(model->width, job.shrink);
    job.height = divide_up(model->height, job.shrink);
    job.sheet = sheet;
    size_t rows = divide_up(piles, job.columns) * job.pile;
    TRY(svdimg_image_create(context, job.gap + job.columns * (job.width + job.gap),
                            job.gap + rows * (job.height + job.gap), model_channels(model), 8,
                            false, sheet));
    for (int c = 0; c < sheet->channels; c++)
        memset(sheet->planes[c], WHITE, sheet->width * sheet->height);
    svdimg_status status =
        parallel_for(context, job.tiles, model->features * sizeof(double), draw_tile, &job);
    if (status != SVDIMG_OK)
        svdimg_image_free(sheet);
    return status;
}

svdimg_status svdimg_draw_mean(svdimg_context *context, const svdimg_pca *pca,
                               svdimg_image *picture)
{
    CALL(context);
    sheet_job job = {.pca = pca, .read_tile = read_mean, .tiles = 1, .pile = 1, .single = true};
    return draw_sheet(context, job, picture);
}

svdimg_status svdimg_draw_component(svdimg_context *context, const svdimg_pca *pca,
                                    size_t component, svdimg_image *picture)
{
    CALL(context);
    sheet_job job = {
        .pca = pca, .read_tile = read_component, .tiles = 1, .pile = 1, .single = true};
    job.first = component;
    return draw_sheet(context, job, picture);
}

svdimg_status svdimg_draw_component_sheet(svdimg_context *context, const svdimg_pca *pca,
                                          svdimg_image *sheet)
{
    CALL(context);
    sheet_job job = {.pca = pca, .read_tile = read_component, .pile = 1};
    job.tiles = min_size(pca->model.components, SHEET_COMPONENTS);
    return draw_sheet(context, job, sheet);
}

svdimg_status svdimg_draw_reconstruction_sheet(svdimg_context *context, const svdimg_pca *pca,
                                               const svdimg_image *images, svdimg_image *sheet)
{
    CALL(context);
    sheet_job job = {.pca = pca, .images = images, .read_tile = read_pair, .pile = 2};
    job.tiles = 2 * min_size(pca->model.observations, SHEET_PICTURES);
    return draw_sheet(context, job, sheet);
}
