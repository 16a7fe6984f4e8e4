/* The lab: the page, style and script under lab/, filled in with one analysis. */
#include "analysis/shrink.h"
#include "base/context.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "report/markup.h"

/* A third more than DATA_BYTES, for base64, must leave the page under 5 MB. */
enum { MOST_SIDE = 1024, MOST_PIXELS = 400000, DATA_BYTES = 3500000 };
enum { LEAST_LAYERS = 20, USUAL_LAYERS = 100, FIGURES_PER_RANK = 5 };

static const unsigned char PAGE[] = {
#include "report/lab/page.html.inc"
    0};
static const unsigned char STYLE[] = {
#include "report/lab/style.css.inc"
    0};
static const unsigned char SCRIPT[] = {
#include "report/lab/pictures.js.inc"
/* These two only declare classes. */
#include "report/lab/charts.js.inc"
/* This one starts the page. */
#include "report/lab/main.js.inc"
    0};

static size_t source_bytes(const svdimg_analysis *analysis, drawn_size size)
{
    size_t planes = (size_t)analysis->channels + (analysis->source.alpha != NULL);
    return planes * size.width * size.height;
}

static size_t figure_bytes(const svdimg_analysis *analysis)
{
    return analysis->count * (FIGURES_PER_RANK + (size_t)analysis->channels) * sizeof(double);
}

static size_t fitting_layers(const svdimg_analysis *analysis)
{
    drawn_size size = size_within(analysis, MOST_SIDE, MOST_PIXELS);
    size_t fixed = source_bytes(analysis, size) + figure_bytes(analysis);
    size_t layer = (size_t)analysis->channels * (size.width + size.height) * sizeof(float);
    size_t fitting = (DATA_BYTES - min_size(fixed, DATA_BYTES)) / layer / 10 * 10;
    return min_size(max_size(fitting, LEAST_LAYERS), analysis->count);
}

/* More would take longer to compute than the whole spectrum does. */
size_t svdimg_lab_rank(const svdimg_analysis *analysis)
{
    return min_size(fitting_layers(analysis), USUAL_LAYERS);
}

static void write_base64(byte_buffer *page, const char *key, const void *data, size_t size)
{
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const uint8_t *bytes = data;
    buffer_printf(page, ",\n\"%s\":\"", key);
    uint8_t *to = buffer_extend(page, 4 * divide_up(size, 3));
    for (size_t i = 0; to && i < size; i += 3, to += 4) {
        bool second = i + 1 < size, third = i + 2 < size;
        int group = bytes[i] << 16 | (second ? bytes[i + 1] << 8 : 0) | (third ? bytes[i + 2] : 0);
        to[0] = (uint8_t)DIGITS[group >> 18];
        to[1] = (uint8_t)DIGITS[group >> 12 & 63];
        to[2] = second ? (uint8_t)DIGITS[group >> 6 & 63] : '=';
        to[3] = third ? (uint8_t)DIGITS[group & 63] : '=';
    }
    buffer_text(page, "\"");
}

/* The page works out no figure of its own, so it can't disagree with the report. */
static svdimg_status write_figures(svdimg_context *context, byte_buffer *page,
                                   const svdimg_analysis *analysis)
{
    double *table = allocate(figure_bytes(analysis), 1), *next = table;
    if (!table)
        return FAIL_MEMORY(context);
    for (size_t k = 0; k < analysis->count; k++) {
        svdimg_rank_figures at = svdimg_analysis_figures(analysis, k + 1);
        const double figures[FIGURES_PER_RANK] = {at.errors.frobenius, at.errors.relative,
                                                  at.energy, at.errors.psnr, at.storage_ratio};
        memcpy(next, figures, sizeof figures);
        next += FIGURES_PER_RANK;
        for (int c = 0; c < analysis->channels; c++)
            *next++ = analysis->spectra[c].sigma[k];
    }
    write_base64(page, "figures", table, figure_bytes(analysis));
    release(table);
    return SVDIMG_OK;
}

static svdimg_status write_source(svdimg_context *context, byte_buffer *page,
                                  const svdimg_analysis *analysis, drawn_size size)
{
    uint8_t *planes = allocate(source_bytes(analysis, size), 1);
    if (!planes)
        return FAIL_MEMORY(context);
    svdimg_status status = shrink_source(context, analysis, size, planes);
    if (status == SVDIMG_OK)
        write_base64(page, "source", planes, source_bytes(analysis, size));
    release(planes);
    return status;
}

static svdimg_status write_data(svdimg_context *context, byte_buffer *page,
                                const svdimg_analysis *analysis, const svdimg_factors *factors,
                                double error)
{
    drawn_size size = size_within(analysis, MOST_SIDE, MOST_PIXELS);
    size_t rank = min_size(factors->rank, fitting_layers(analysis));
    TRY(analysis_check_factors(context, analysis, factors, rank));
    buffer_printf(page,
                  "{\"rows\":%zu,\"columns\":%zu,\"channels\":%d,\"isPicture\":%d,\"width\":%zu,"
                  "\"height\":%zu,\"storedRank\":%zu,\"black\":%.17g,\"range\":%.17g,"
                  "\"target\":%.17g,\"littleEndian\":%d,\"ramps\":[",
                  analysis->rows, analysis->columns, analysis->channels,
                  analysis_is_picture(analysis), size.width, size.height, rank, analysis->black,
                  analysis->range, error, __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
    for (int i = 0; i < 3; i++)
        buffer_printf(page, "{\"gold\":%g,\"dark\":%g,\"blue\":%g}%c", PLAID_RAMPS[i].gold,
                      PLAID_RAMPS[i].dark, PLAID_RAMPS[i].blue, i < 2 ? ',' : ']');
    TRY(write_figures(context, page, analysis));
    TRY(write_source(context, page, analysis, size));
    drawn_layers layers;
    TRY(shrink_layers(context, analysis, factors, 0, rank, size, &layers));
    write_base64(page, "layers", layers.left[0], layers.floats * sizeof(float));
    release(layers.left[0]);
    buffer_text(page, "}");
    return SVDIMG_OK;
}

static bool is_slot(const char *text, const char *slot)
{
    return strncmp(text, slot, strlen(slot)) == 0;
}

svdimg_status svdimg_write_lab(svdimg_context *context, const svdimg_analysis *analysis,
                               const svdimg_factors *factors, const char *name, double error,
                               svdimg_bytes *file)
{
    CALL(context);
    *file = (svdimg_bytes){0};
    svdimg_status status = analysis_check_target(context, error);
    byte_buffer page = {0};
    const char *rest = (const char *)PAGE, *slot;
    for (; status == SVDIMG_OK && (slot = strstr(rest, "{{")); rest = strstr(slot, "}}") + 2) {
        buffer_append(&page, rest, (size_t)(slot - rest));
        if (is_slot(slot, "{{name}}"))
            markup_text(&page, name ? name : "Untitled", SIZE_MAX);
        else if (is_slot(slot, "{{data}}"))
            status = write_data(context, &page, analysis, factors, error);
        else
            buffer_text(&page, (const char *)(is_slot(slot, "{{style}}") ? STYLE : SCRIPT));
    }
    if (status != SVDIMG_OK) {
        buffer_free(&page);
        return status;
    }
    buffer_text(&page, rest);
    return buffer_finish(context, &page, file);
}
