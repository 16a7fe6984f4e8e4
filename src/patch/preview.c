#include "patch/preview.h"

#include "base/context.h"
#include "base/memory.h"
#include "patch/decoder.h"

/* Lapping sharpens the means, so each is spread this far past its patch's edges, in patches. That
 * comes nearest to the shrunken full picture: nearer than no spread, or than a cubic. */
static const double SPREAD = 0.3;

/* The integral up to t of an edge that rises in a straight line from -SPREAD to SPREAD. */
static double under_edge(double t)
{
    return t <= -SPREAD ? 0 : t >= SPREAD ? t : (t + SPREAD) * (t + SPREAD) / (4 * SPREAD);
}

/* How much of a patch from 0 to 1 lies before t. */
static double share_before(double t)
{
    return under_edge(t) - under_edge(t - 1);
}

typedef struct {
    size_t patches;
    double pixel; /* its length, in patches */
} preview_axis;

/* Adds to `sums` one pixel's share of each patch, where a patch has `count` values in a row. */
static void gather(preview_axis axis, size_t pixel, const float *means, size_t count, float *sums)
{
    double start = (double)pixel * axis.pixel, end = start + axis.pixel;
    for (ptrdiff_t patch = (ptrdiff_t)start - 1; patch <= (ptrdiff_t)end + 1; patch++) {
        double covered = share_before(end - (double)patch) - share_before(start - (double)patch);
        float weight = (float)(covered / axis.pixel);
        const float *values =
            means + min_size(patch > 0 ? (size_t)patch : 0, axis.patches - 1) * count;
        for (size_t i = 0; i < count; i++)
            sums[i] += weight * values[i];
    }
}

/* The means lie column by column, and within a column row by row and plane by plane. */
typedef struct {
    float *values;
    size_t columns, rows, planes;
} mean_columns;

static void keep_row(void *self, size_t y, float *const *rows)
{
    const mean_columns *grid = self;
    for (size_t x = 0; x < grid->columns; x++)
        for (size_t p = 0; p < grid->planes; p++)
            grid->values[(x * grid->rows + y) * grid->planes + p] = rows[p][x];
}

svdimg_status patches_render_preview(svdimg_context *context, const patch_factors *factors,
                                     size_t width, size_t height, plane_visitor visitor)
{
    const patch_tiling *tiling = &factors->tiling;
    plane_shape shape = factors->shape;
    size_t planes = shape.count, column = tiling->rows * planes, row = planes * width;
    preview_axis across = {tiling->columns, (double)shape.width / (double)(tiling->side * width)};
    preview_axis down = {tiling->rows, (double)shape.height / (double)(tiling->side * height)};
    SCOPED_BLOCK float *means = allocate(tiling->columns, column * sizeof(float));
    SCOPED_BLOCK float *narrowed = allocate(tiling->rows, row * sizeof(float));
    SCOPED_BLOCK float *line = allocate(max_size(column, row), sizeof(float));
    if (!means || !narrowed || !line)
        return FAIL_MEMORY(context);
    mean_columns grid = {means, tiling->columns, tiling->rows, planes};
    TRY(patches_render_means(context, factors, (plane_visitor){keep_row, &grid}));
    for (size_t x = 0; x < width; x++) {
        gather(across, x, means, column, memset(line, 0, column * sizeof *line));
        for (size_t i = 0; i < column; i++)
            narrowed[i * width + x] = line[i];
    }
    float *rows[MAX_PLANES];
    for (size_t p = 0; p < planes; p++)
        rows[p] = line + p * width;
    for (size_t y = 0; y < height; y++) {
        gather(down, y, narrowed, row, memset(line, 0, row * sizeof *line));
        visitor.take_row(visitor.self, y, rows);
    }
    return SVDIMG_OK;
}
