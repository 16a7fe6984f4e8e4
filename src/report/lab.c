/* The lab: the page, style and script under lab/, filled in with one analysis. */
#include "analysis/blacken.h"
#include "base/context.h"
#include "base/sizes.h"
#include "image/image.h"
#include "report/lab_data.h"
#include "report/markup.h"

#include <string.h>

/* A third more than DATA_BYTES, for base64, must leave the page under 5 MB. */
enum { MOST_SIDE = 1024, MOST_PIXELS = 400000, DATA_BYTES = 3500000, LEAST_LAYERS = 20 };

/* How far the pictures may shrink to make room for layers, in percent of their sides. */
enum { FULL_SCALE = 100, SCALE_STEP = 5, LEAST_SCALE = 35 };

static const unsigned char PAGE[] = {
#include "report/lab/page.html.inc"
    0};
static const unsigned char STYLE[] = {
#include "report/lab/style.css.inc"
    0};
static const unsigned char SCRIPT[] = {
#include "report/lab/script.js.inc"
    0};

static drawn_size size_at(const svdimg_analysis *analysis, size_t scale)
{
    drawn_size full = size_within(analysis, MOST_SIDE, MOST_PIXELS);
    return (drawn_size){divide_up(full.width * scale, FULL_SCALE),
                        divide_up(full.height * scale, FULL_SCALE)};
}

static size_t fitting_layers(const svdimg_analysis *analysis, size_t scale)
{
    drawn_size size = size_at(analysis, scale);
    size_t fixed = lab_data_bytes(analysis, size, 0);
    size_t layer = lab_data_bytes(analysis, size, 1) - fixed;
    size_t fitting = (DATA_BYTES - min_size(fixed, DATA_BYTES)) / layer / 10 * 10;
    return min_size(max_size(fitting, LEAST_LAYERS), analysis->count);
}

size_t svdimg_lab_rank(const svdimg_analysis *analysis)
{
    return fitting_layers(analysis, FULL_SCALE);
}

/* The largest pictures that leave room for that rank. If none do, nothing is gained by shrinking.
 */
static lab_extent extent_for(const svdimg_analysis *analysis, size_t rank)
{
    size_t most = fitting_layers(analysis, LEAST_SCALE), scale = FULL_SCALE;
    rank = rank <= most ? rank : svdimg_lab_rank(analysis);
    while (fitting_layers(analysis, scale) < rank)
        scale -= SCALE_STEP;
    return (lab_extent){size_at(analysis, scale), rank, most};
}

/* The layers add up to the colour that transparency hides, so a page can't be given those. */
static svdimg_status write_data(svdimg_context *context, byte_buffer *page,
                                const svdimg_analysis *analysis, const svdimg_factors *factors,
                                double error)
{
    lab_extent extent = extent_for(analysis, factors->rank);
    TRY(analysis_check_factors(context, analysis, factors, extent.rank));
    if (!hides_colour(&analysis->source))
        return lab_write_data(context, page, analysis, factors, extent, error);
    svdimg_image shown = analysis->source;
    size_t bytes = plane_bytes(&shown);
    uint8_t *planes = allocate((size_t)shown.channels, bytes);
    if (!planes)
        return FAIL_MEMORY(context);
    for (int c = 0; c < shown.channels; c++)
        shown.planes[c] = memcpy(planes + (size_t)c * bytes, shown.planes[c], bytes);
    blacken_hidden(&shown);
    svdimg_analysis *own;
    svdimg_factors layers[SVDIMG_MAX_CHANNELS] = {0};
    svdimg_status status = svdimg_analyze_image(context, &shown, &own);
    if (status == SVDIMG_OK)
        status = svdimg_analysis_factors(context, own, extent.rank, layers);
    if (status == SVDIMG_OK)
        status = lab_write_data(context, page, own, layers, extent, error);
    for (int c = 0; c < SVDIMG_MAX_CHANNELS; c++)
        svdimg_factors_free(&layers[c]);
    svdimg_analysis_free(own);
    release(planes);
    return status;
}

static bool is_slot(const char *text, const char *slot)
{
    return strncmp(text, slot, strlen(slot)) == 0;
}

/* The slots not named here are for the lab that stands alone, and stay empty. */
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
        else if (is_slot(slot, "{{style}}"))
            buffer_text(&page, (const char *)STYLE);
        else if (is_slot(slot, "{{script}}"))
            buffer_text(&page, (const char *)SCRIPT);
    }
    if (status != SVDIMG_OK) {
        buffer_free(&page);
        return status;
    }
    buffer_text(&page, rest);
    return buffer_finish(context, &page, file);
}
