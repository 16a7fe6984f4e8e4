/* For slides: a sheet of ranks, and an animation of them. Both are made of cards, each a picture
 * over its caption. */
#include "analysis/shrink.h"
#include "base/parallel.h"
#include "base/scoped.h"
#include "formats/common/strips.h"
#include "formats/gif/gif_write.h"
#include "image/rows.h"
#include "linalg/blas.h"
#include "report/lettering.h"

#include <cblas.h>
#include <math.h>
#include <stdio.h>

enum { FRAME_SIDE = 640, SHEET_WIDTH = 1920, LEAST_SIDE = 240, MOST_CARDS = 1024, WHITE = 255 };

/* In the lettering's units. */
enum { CARD_WIDTH = 220, MARGIN = 5, CAPTION_HEIGHT = 2 * LINE_HEIGHT + MARGIN };

/* In hundredths of a second. */
enum { RUNNING_TIME = 900, LEAST_DELAY = 5, MOST_DELAY = 80, LAST_DELAY = 250 };

typedef struct {
    const svdimg_analysis *analysis;
    const size_t *ranks;
    size_t count;
    drawn_size size;        /* of a picture as it is computed */
    size_t across, down;    /* the pixels that each of its entries gets */
    size_t width, height;   /* of a card */
    size_t margin, columns; /* in pixels; of cards */
    double unit;
    drawn_layers layers;
    uint8_t *source;
    svdimg_image *sheet;
} card_deck;

static void lay_out(card_deck *deck, size_t side)
{
    drawn_size size = deck->size = size_within(deck->analysis, side, side * side);
    if (analysis_is_picture(deck->analysis)) {
        deck->across = deck->down = side / max_size(size.width, size.height);
    } else {
        deck->across = side / size.width;
        deck->down = side / size.height;
    }
    size_t width = size.width * deck->across, height = size.height * deck->down;
    width = max_size(width, height * 3 / 4);
    deck->unit = (double)width / CARD_WIDTH;
    deck->margin = (size_t)(MARGIN * deck->unit);
    deck->width = width + 2 * deck->margin;
    deck->height = height + deck->margin + (size_t)(CAPTION_HEIGHT * deck->unit);
}

static svdimg_status fill_deck(svdimg_context *context, card_deck *deck,
                               const svdimg_factors *factors)
{
    size_t most = 0;
    if (deck->count == 0 || deck->count > MOST_CARDS)
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "give from 1 to %d ranks", MOST_CARDS);
    for (size_t i = 0; i < deck->count; i++) {
        TRY(analysis_check_factors(context, deck->analysis, factors, deck->ranks[i]));
        most = max_size(most, deck->ranks[i]);
    }
    if (!(deck->source = allocate(SVDIMG_MAX_CHANNELS + 1, deck->size.width * deck->size.height)))
        return FAIL_MEMORY(context);
    TRY(shrink_source(context, deck->analysis, deck->size, deck->source));
    return shrink_layers(context, deck->analysis, factors, 0, most, deck->size, &deck->layers);
}

static void deck_free(card_deck *deck)
{
    release(deck->source);
    release(deck->layers.left[0]);
}

/* A channel in floats, and in samples. */
static size_t card_scratch_bytes(const card_deck *deck)
{
    return deck->size.width * deck->size.height * (sizeof(float) + 1);
}

/* Rank 0 is the original. */
static const uint8_t *channel_at(const card_deck *deck, size_t rank, int c, float *scratch)
{
    size_t pixels = deck->size.width * deck->size.height;
    if (rank == 0)
        return deck->source + (size_t)c * pixels;
    int width = (int)deck->size.width, height = (int)deck->size.height;
    cblas_sgemm(CblasRowMajor, CblasTrans, CblasNoTrans, height, width, (int)rank, WHITE,
                deck->layers.left[c], height, deck->layers.right[c], width, 0, scratch, width);
    float offset = (float)(-WHITE * deck->analysis->black / deck->analysis->range);
    SIMD_CALL(floats_to_samples)(scratch, pixels, 8, offset, scratch + pixels);
    return (const uint8_t *)(scratch + pixels);
}

/* On white, where there is alpha. */
static void paste(const card_deck *deck, const uint8_t *samples, uint8_t *corner, size_t stride)
{
    size_t width = deck->size.width, height = deck->size.height;
    const uint8_t *alpha = deck->source + (size_t)deck->analysis->channels * width * height;
    for (size_t y = 0, at = 0; y < height; y++) {
        uint8_t *row = corner + y * deck->down * stride, *to = row;
        for (size_t x = 0; x < width; x++, at++) {
            int shown = deck->analysis->source.alpha ? alpha[at] : WHITE;
            for (size_t i = 0; i < deck->across; i++)
                *to++ = (uint8_t)(WHITE - ((WHITE - samples[at]) * shown + WHITE / 2) / WHITE);
        }
        for (size_t i = 1; i < deck->down; i++)
            memcpy(row + i * stride, row, width * deck->across);
    }
}

static void write_caption(const card_deck *deck, size_t rank, const svdimg_image *page,
                          lettering pen)
{
    char line[64] = "original";
    if (rank)
        snprintf(line, sizeof line, "rank %zu", rank);
    write_letters(page, pen, line);
    if (!rank)
        return;
    svdimg_rank_figures at = svdimg_analysis_figures(deck->analysis, rank);
    double error = 100 * at.errors.relative;
    int decimals = error == 0 ? 0 : error >= 1 ? 1 : error >= 0.1 ? 2 : 4;
    snprintf(line, sizeof line, "error %.*f%%   storage %.1f%%", decimals, error,
             100 * at.storage_ratio);
    /* The program's locale may have a decimal comma. */
    for (char *comma; (comma = strchr(line, ','));)
        *comma = '.';
    pen.top += LINE_HEIGHT * pen.unit;
    pen.unit *= 0.85;
    pen.thickness = 1.1;
    write_letters(page, pen, line);
}

static void draw_card(const card_deck *deck, size_t rank, const svdimg_image *page, size_t left,
                      size_t top, void *scratch)
{
    size_t indent = (deck->width - deck->size.width * deck->across) / 2;
    top += deck->margin;
    for (int c = 0; c < page->channels; c++)
        paste(deck, channel_at(deck, rank, c, scratch),
              (uint8_t *)plane_row(page, page->planes[c], top) + left + indent, page->width);
    top += deck->size.height * deck->down + deck->margin;
    write_caption(deck, rank, page,
                  (lettering){(double)(left + deck->margin) + deck->unit, (double)top, deck->unit,
                              .thickness = 1.6});
}

static svdimg_status draw_on_sheet(void *argument, size_t index, void *scratch)
{
    const card_deck *deck = argument;
    draw_card(deck, index < deck->count ? deck->ranks[index] : 0, deck->sheet,
              index % deck->columns * deck->width, index / deck->columns * deck->height, scratch);
    return SVDIMG_OK;
}

static svdimg_status draw_sheet(svdimg_context *context, card_deck *deck)
{
    USE_BLAS(context);
    const svdimg_analysis *analysis = deck->analysis;
    size_t cards = deck->count + 1;
    TRY(svdimg_image_create(context, deck->columns * deck->width,
                            divide_up(cards, deck->columns) * deck->height, analysis->channels, 8,
                            false, deck->sheet));
    for (int c = 0; c < analysis->channels; c++)
        memset(deck->sheet->planes[c], WHITE, plane_bytes(deck->sheet));
    TRY(metadata_copy(context, &analysis->source.metadata, &deck->sheet->metadata));
    svdimg_metadata_strip(&deck->sheet->metadata);
    metadata_remove(&deck->sheet->metadata, SVDIMG_META_DENSITY);
    return parallel_for(context, cards, card_scratch_bytes(deck), draw_on_sheet, deck);
}

svdimg_status svdimg_draw_rank_sheet(svdimg_context *context, const svdimg_analysis *analysis,
                                     const svdimg_factors *factors, const size_t *ranks,
                                     size_t count, svdimg_image *sheet)
{
    CALL(context);
    *sheet = (svdimg_image){0};
    SCOPED(svdimg_image_free) svdimg_image made = {0};
    SCOPED(deck_free) card_deck deck = {analysis, ranks, count, .sheet = &made};
    /* Rows of even length, in about the shape of a slide. */
    lay_out(&deck, FRAME_SIDE);
    double rows = sqrt((double)(count + 1) * (double)deck.width / (double)deck.height * 9 / 16);
    deck.columns = divide_up(count + 1, max_size((size_t)lround(rows), 1));
    lay_out(&deck,
            min_size(max_size(SHEET_WIDTH / max_size(deck.columns, 1), LEAST_SIDE), FRAME_SIDE));
    TRY(fill_deck(context, &deck, factors));
    TRY(draw_sheet(context, &deck));
    *sheet = TAKE(made);
    return SVDIMG_OK;
}

/* The scratch holds a card's, and then the frame. */
static void code_frame(void *argument, size_t index, void *scratch, byte_buffer *out)
{
    const card_deck *deck = argument;
    svdimg_image frame = {deck->width, deck->height, deck->analysis->channels, .depth = 8};
    uint8_t *planes = (uint8_t *)scratch + card_scratch_bytes(deck);
    size_t bytes = plane_bytes(&frame);
    for (int c = 0; c < frame.channels; c++)
        frame.planes[c] = memset(planes + (size_t)c * bytes, WHITE, bytes);
    draw_card(deck, deck->ranks[index], &frame, 0, 0, scratch);
    size_t delay = min_size(max_size(RUNNING_TIME / deck->count, LEAST_DELAY), MOST_DELAY);
    gif_append_frame(out, &frame, index + 1 < deck->count ? (unsigned)delay : LAST_DELAY);
}

svdimg_status svdimg_write_rank_animation(svdimg_context *context, const svdimg_analysis *analysis,
                                          const svdimg_factors *factors, const size_t *ranks,
                                          size_t count, svdimg_bytes *file)
{
    CALL(context);
    *file = (svdimg_bytes){0};
    USE_BLAS(context);
    SCOPED(deck_free) card_deck deck = {analysis, ranks, .count = count};
    lay_out(&deck, FRAME_SIDE);
    TRY(fill_deck(context, &deck, factors));
    SCOPED(buffer_free) byte_buffer gif = {0};
    size_t frame_bytes = deck.width * deck.height * (size_t)analysis->channels;
    gif_begin(&gif, deck.width, deck.height);
    TRY(append_strips(context, count, card_scratch_bytes(&deck) + frame_bytes, code_frame, &deck,
                      &gif));
    gif_end(&gif);
    return buffer_finish(context, &gif, file);
}
