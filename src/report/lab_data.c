#include "report/lab_data.h"

#include "base/context.h"
#include "base/sizes.h"

#include <string.h>

enum { SHARED_FIGURES = 5, FIGURES_PER_CHANNEL = 2 };

/* The largest matrix whose entries can be read in a panel. */
enum { MOST_WRITTEN_ROWS = 10, MOST_WRITTEN_COLUMNS = 8 };

static size_t source_bytes(const svdimg_analysis *analysis, drawn_size size)
{
    size_t planes = (size_t)analysis->channels + (analysis->source.alpha != NULL);
    return planes * size.width * size.height;
}

static size_t figure_bytes(const svdimg_analysis *analysis)
{
    size_t each = SHARED_FIGURES + FIGURES_PER_CHANNEL * (size_t)analysis->channels;
    return analysis->count * each * sizeof(double);
}

size_t lab_data_bytes(const svdimg_analysis *analysis, drawn_size size, size_t rank)
{
    size_t layer = (size_t)analysis->channels * (size.width + size.height) * sizeof(float);
    return figure_bytes(analysis) + source_bytes(analysis, size) + rank * layer;
}

static void write_base64(byte_buffer *json, const char *key, const void *data, size_t size)
{
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const uint8_t *bytes = data;
    buffer_printf(json, ",\n\"%s\":\"", key);
    uint8_t *to = buffer_extend(json, 4 * divide_up(size, 3));
    for (size_t i = 0; to && i < size; i += 3, to += 4) {
        bool second = i + 1 < size, third = i + 2 < size;
        int group = bytes[i] << 16 | (second ? bytes[i + 1] << 8 : 0) | (third ? bytes[i + 2] : 0);
        to[0] = (uint8_t)DIGITS[group >> 18];
        to[1] = (uint8_t)DIGITS[group >> 12 & 63];
        to[2] = second ? (uint8_t)DIGITS[group >> 6 & 63] : '=';
        to[3] = third ? (uint8_t)DIGITS[group & 63] : '=';
    }
    buffer_text(json, "\"");
}

/* The page works out no figure of its own, so it can't disagree with the report. */
static svdimg_status write_figures(svdimg_context *context, byte_buffer *json,
                                   const svdimg_analysis *analysis)
{
    double *table = allocate(figure_bytes(analysis), 1), *next = table;
    if (!table)
        return FAIL_MEMORY(context);
    for (size_t k = 0; k < analysis->count; k++) {
        svdimg_rank_figures at = svdimg_analysis_figures(analysis, k + 1);
        const double figures[SHARED_FIGURES] = {at.errors.frobenius, at.errors.relative, at.energy,
                                                at.errors.psnr, at.storage_ratio};
        memcpy(next, figures, sizeof figures);
        next += SHARED_FIGURES;
        for (int c = 0; c < analysis->channels; c++) {
            *next++ = analysis->spectra[c].sigma[k];
            *next++ = at.errors.channels[c];
        }
    }
    write_base64(json, "figures", table, figure_bytes(analysis));
    release(table);
    return SVDIMG_OK;
}

static svdimg_status write_source(svdimg_context *context, byte_buffer *json,
                                  const svdimg_analysis *analysis, drawn_size size)
{
    uint8_t *planes = allocate(source_bytes(analysis, size), 1);
    if (!planes)
        return FAIL_MEMORY(context);
    svdimg_status status = shrink_source(context, analysis, size, planes);
    if (status == SVDIMG_OK)
        write_base64(json, "source", planes, source_bytes(analysis, size));
    release(planes);
    return status;
}

static void write_small_matrix(byte_buffer *json, const svdimg_analysis *analysis,
                               const svdimg_factors *factors, size_t rank)
{
    size_t rows = analysis->rows, columns = analysis->columns;
    if (analysis_is_picture(analysis) || rows > MOST_WRITTEN_ROWS || columns > MOST_WRITTEN_COLUMNS)
        return;
    double entries[MOST_WRITTEN_ROWS * MOST_WRITTEN_COLUMNS];
    SIMD_CALL(read_doubles)
    (&analysis->spectra[0].matrix, (matrix_block){0, 0, rows, columns}, 1, entries, columns);
    write_base64(json, "entries", entries, rows * columns * sizeof(double));
    write_base64(json, "u", factors->u, rank * rows * sizeof(double));
    write_base64(json, "v", factors->v, rank * columns * sizeof(double));
}

svdimg_status lab_write_data(svdimg_context *context, byte_buffer *json,
                             const svdimg_analysis *analysis, const svdimg_factors *factors,
                             lab_extent extent, double error)
{
    buffer_printf(json,
                  "{\"rows\":%zu,\"columns\":%zu,\"channels\":%d,\"isPicture\":%d,\"width\":%zu,"
                  "\"height\":%zu,\"storedRank\":%zu,\"mostRank\":%zu,\"black\":%.17g,"
                  "\"range\":%.17g,\"target\":%.17g,\"littleEndian\":%d,\"ramps\":[",
                  analysis->rows, analysis->columns, analysis->channels,
                  analysis_is_picture(analysis), extent.size.width, extent.size.height, extent.rank,
                  extent.most_rank, analysis->black, analysis->range, error,
                  __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
    for (int i = 0; i < 3; i++)
        buffer_printf(json, "{\"gold\":%g,\"dark\":%g,\"blue\":%g}%c", PLAID_RAMPS[i].gold,
                      PLAID_RAMPS[i].dark, PLAID_RAMPS[i].blue, i < 2 ? ',' : ']');
    TRY(write_figures(context, json, analysis));
    TRY(write_source(context, json, analysis, extent.size));
    write_small_matrix(json, analysis, factors, extent.rank);
    drawn_layers layers;
    TRY(shrink_layers(context, analysis, factors, 0, extent.rank, extent.size, &layers));
    write_base64(json, "layers", layers.left[0], layers.floats * sizeof(float));
    release(layers.left[0]);
    buffer_text(json, "}");
    return SVDIMG_OK;
}
