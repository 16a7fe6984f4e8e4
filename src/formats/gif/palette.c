/* A sample of the pixels starts as one box of colours. The box with the widest spread is cut in two
 * at its mean, again and again. Each pixel then follows the cuts down to its box. */
#include "formats/gif/palette.h"

#include "base/memory.h"
#include "base/sizes.h"

#include <string.h>

enum { CELL_BITS = 6, MOST_SAMPLES = 1 << 14, MOST_BOXES = 2 * PALETTE_COLOURS - 1 };

typedef struct {
    uint8_t levels[3];
} colour;

typedef struct {
    size_t first, end; /* its samples */
    double spread;     /* the sum of squares about the mean, in the widest channel */
    uint16_t halves;   /* where the lower half is, and the upper behind it; 0 until it is cut */
    colour mean;
    uint8_t channel, cut, index;
} box;

static colour colour_at(const svdimg_image *picture, size_t pixel)
{
    colour found;
    for (int c = 0; c < 3; c++)
        found.levels[c] = ((const uint8_t *)picture->planes[c])[pixel];
    return found;
}

static box box_of(const colour *samples, size_t first, size_t end)
{
    box made = {first, end, .spread = 0};
    uint64_t count = max_size(end - first, 1);
    for (uint8_t c = 0; c < 3; c++) {
        uint64_t sum = 0, squares = 0;
        for (size_t i = first; i < end; i++) {
            sum += samples[i].levels[c];
            squares += (uint64_t)samples[i].levels[c] * samples[i].levels[c];
        }
        made.mean.levels[c] = (uint8_t)((sum + count / 2) / count);
        double spread = (double)(count * squares - sum * sum) / (double)count;
        if (spread > made.spread) {
            made.spread = spread;
            made.channel = c;
            made.cut = (uint8_t)(sum / count);
        }
    }
    return made;
}

static void cut_box(colour *samples, box *whole, box *halves)
{
    size_t middle = whole->first;
    for (size_t i = whole->first; i < whole->end; i++) {
        colour sample = samples[i];
        samples[i] = samples[middle];
        samples[middle] = sample;
        middle += sample.levels[whole->channel] <= whole->cut;
    }
    halves[0] = box_of(samples, whole->first, middle);
    halves[1] = box_of(samples, middle, whole->end);
    whole->spread = 0;
}

/* Returns how many boxes there are, cut and uncut. */
static size_t cut_boxes(colour *samples, size_t sample_count, box *boxes)
{
    boxes[0] = box_of(samples, 0, sample_count);
    size_t count = 1;
    for (; count < MOST_BOXES; count += 2) {
        box *widest = boxes;
        for (size_t i = 1; i < count; i++)
            widest = boxes[i].spread > widest->spread ? &boxes[i] : widest;
        if (widest->spread == 0)
            break;
        cut_box(samples, widest, boxes + count);
        widest->halves = (uint16_t)count;
    }
    return count;
}

/* Colours that agree in their top bits are one cell, and share the index of the first to be met. */
static bool find_indices(const svdimg_image *picture, const box *boxes, uint8_t *indices)
{
    uint16_t *cells = allocate_zeroed(1 << 3 * CELL_BITS, sizeof *cells); /* an index, plus 1 */
    if (!cells)
        return false;
    const svdimg_image own = *picture; /* a copy that no store can alias */
    for (size_t i = 0; i < own.width * own.height; i++) {
        colour pixel = colour_at(&own, i);
        size_t cell = 0;
        for (int c = 0; c < 3; c++)
            cell = cell << CELL_BITS | pixel.levels[c] >> (8 - CELL_BITS);
        if (!cells[cell]) {
            const box *at = boxes;
            while (at->halves)
                at = &boxes[at->halves + (pixel.levels[at->channel] > at->cut)];
            cells[cell] = at->index + 1;
        }
        indices[i] = (uint8_t)(cells[cell] - 1);
    }
    release(cells);
    return true;
}

bool choose_palette(const svdimg_image *picture, palette *chosen, uint8_t *indices)
{
    size_t pixels = picture->width * picture->height;
    if (picture->channels == 1) {
        for (int level = 0; level < PALETTE_COLOURS; level++)
            memset(chosen->colours[level], level, 3);
        memcpy(indices, picture->planes[0], pixels);
        return true;
    }
    size_t step = divide_up(pixels, MOST_SAMPLES), sample_count = pixels / step;
    colour *samples = allocate(sample_count, sizeof *samples);
    if (!samples)
        return false;
    /* The offset keeps the samples from falling into the same columns of each row. */
    for (size_t i = 0; i < sample_count; i++)
        samples[i] = colour_at(picture, i * step + i * step / picture->width % step);
    box boxes[MOST_BOXES];
    size_t count = cut_boxes(samples, sample_count, boxes);
    release(samples);

    *chosen = (palette){0};
    for (size_t i = 0, used = 0; i < count; i++)
        if (!boxes[i].halves) {
            boxes[i].index = (uint8_t)used;
            memcpy(chosen->colours[used++], boxes[i].mean.levels, 3);
        }
    return find_indices(picture, boxes, indices);
}
