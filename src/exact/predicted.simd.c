#include "exact/predicted.h"

#include "entropy/values.h"
#include "exact/exact.h"

enum { LINE = TILE_HEIGHT + 2 * SIMD_MAX_LANES };

/* The trellis is not in use, so every value is a miss doubled. */
static const uint8_t EVEN_STATES[LINE];

/* A stencil, less its weights of 0. */
typedef struct {
    size_t count;
    const float *taps[MAX_TAPS];
    float weights[MAX_TAPS], constant;
} weighted_sum;

static weighted_sum sum_of(const stencil *from)
{
    float unit = 1 / (float)(1 << from->shift);
    weighted_sum sum = {.constant = (float)from->weights[from->count] * unit};
    for (size_t k = 0; k < from->count; k++) {
        sum.taps[sum.count] = from->taps[k];
        sum.weights[sum.count] = (float)from->weights[k] * unit;
        sum.count += from->weights[k] != 0;
    }
    return sum;
}

SIMD_INLINE void add_up(const weighted_sum *sum, diagonal line, float *restrict totals)
{
    for (size_t i = 0; i < round_up(line.count, GROUP); i += 2 * SIMD_LANES) {
        float_vector low = sum->constant + (float_vector){0}, high = low;
        for (size_t k = 0; k < sum->count; k++) {
            const float *tap = sum->taps[k] + line.first + i;
            low += sum->weights[k] * load_floats(tap);
            high += sum->weights[k] * load_floats(tap + SIMD_LANES);
        }
        store_floats(totals + i, low);
        store_floats(totals + i + SIMD_LANES, high);
    }
}

SIMD_INLINE float clamped(float value, float least, float most)
{
    value = value > least ? value : least;
    return value < most ? value : most;
}

SIMD_INLINE int32_t prediction_from(float total)
{
    float value = clamped(total + 0.5f, -2 * EXACT_LIMIT, 2 * EXACT_LIMIT);
    return (int32_t)value - (value < (float)(int32_t)value);
}

/* Each loop over a diagonal runs on to a whole group, whose last cells nothing then reads. */
/* NOLINTBEGIN(bugprone-macro-parentheses): it declares i */
#define FOR_CELLS(i, line)                                                                         \
    for (int32_t group = 0; group < (int32_t)(line).count; group += GROUP)                         \
    _Pragma("omp simd") for (int32_t i = group; i < group + GROUP; i++)
/* NOLINTEND(bugprone-macro-parentheses) */

SIMD_INLINE row_model model_of(const weighted_sum *misses, diagonal line, int32_t *expected)
{
    float totals[LINE];
    add_up(misses, line, totals);
    FOR_CELLS(i, line)
    {
        /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): add_up() fills whole groups */
        int32_t size = (int32_t)(clamped(totals[i], 0, MAGNITUDE_CAP) * EXPECTED_UNIT);
        expected[i] = i < (int32_t)line.count ? size : 0;
    }
    return (row_model){line.count, expected, EVEN_STATES, {0, 0}};
}

SIMD_INLINE void note_misses(float *misses, diagonal line, const int32_t *values)
{
    float *cells = misses + line.first;
    FOR_CELLS(i, line)
    cells[i] = (float)capped_magnitude(values[i]);
    extend_diagonal(misses, line);
}

/* Puts the oldest plane, or one not yet used, first. */
static void recycle(float **planes, size_t used, size_t most)
{
    size_t last = min_size(used, most - 1);
    float *oldest = planes[last];
    memmove(planes + 1, planes, last * sizeof *planes);
    planes[0] = oldest;
}

static void begin_plane(plane_history *history, stencil *samples, stencil *misses)
{
    recycle(history->samples, history->count, SAMPLE_PLANES);
    recycle(history->misses, history->count++, MISS_PLANES);
    *samples = stencil_over(STENCIL_SAMPLES, history->tile, history->samples, history->count);
    *misses = stencil_over(STENCIL_MISSES, history->tile, history->misses, history->count);
}

static void find_misses(plane_history *history, const stencil *predictor)
{
    weighted_sum sum = sum_of(predictor);
    for (size_t t = 0; t < diagonal_count(history->tile); t++) {
        diagonal line = diagonal_at(history->tile, t);
        const float *cells = history->samples[0] + line.first;
        int32_t *values = history->values + line.first;
        float totals[LINE];
        add_up(&sum, line, totals);
        FOR_CELLS(i, line)
        {
            int32_t miss = (int32_t)cells[i] - prediction_from(totals[i]);
            values[i] = i < (int32_t)line.count ? 2 * miss : 0;
        }
        note_misses(history->misses[0], line, values);
    }
}

void SIMD_NAME(write_predicted)(stream_writer *stream, plane_history *history,
                                const int32_t *samples)
{
    const tile_area tile = history->tile;
    stencil predictor, spread;
    begin_plane(history, &predictor, &spread);
    float *cells = history->samples[0];
    for (size_t y = 0; y < tile.height; y++)
        for (size_t x = 0; x < tile.width; x++)
            cells[cell_at(tile, x, y)] = (float)(samples[y * tile.width + x] - samples[0]);
    for (size_t t = 0; t < diagonal_count(tile); t++)
        extend_diagonal(cells, diagonal_at(tile, t));
    SIMD_NAME(stencil_fit)(&predictor, tile, cells);
    find_misses(history, &predictor);
    SIMD_NAME(stencil_fit)(&spread, tile, history->misses[0]);

    write_signed(&stream->bits, samples[0]);
    stencil_write(&stream->bits, &predictor);
    stencil_write(&stream->bits, &spread);
    weighted_sum misses = sum_of(&spread);
    for (size_t t = 0; t < diagonal_count(tile); t++) {
        diagonal line = diagonal_at(tile, t);
        int32_t expected[LINE];
        row_model model = model_of(&misses, line, expected);
        SIMD_NAME(write_row)(stream, &model, history->values + line.first);
    }
}

void SIMD_NAME(read_predicted)(stream_reader *stream, plane_history *history, int32_t *samples)
{
    const tile_area tile = history->tile;
    stencil predictor, spread;
    begin_plane(history, &predictor, &spread);
    int32_t origin = read_signed(&stream->bits, -EXACT_LIMIT, EXACT_LIMIT), outside = 0;
    stencil_read(&stream->bits, &predictor);
    stencil_read(&stream->bits, &spread);
    weighted_sum sum = sum_of(&predictor), misses = sum_of(&spread);
    for (size_t t = 0; t < diagonal_count(tile); t++) {
        diagonal line = diagonal_at(tile, t);
        int32_t expected[LINE], values[LINE];
        float totals[LINE], *cells = history->samples[0] + line.first;
        row_model model = model_of(&misses, line, expected);
        SIMD_NAME(read_row)(stream, &model, values);
        note_misses(history->misses[0], line, values);
        add_up(&sum, line, totals);
        FOR_CELLS(i, line)
        cells[i] = (float)(prediction_from(totals[i]) + (values[i] >> 1));
        extend_diagonal(history->samples[0], line);
    }
    for (size_t y = 0; y < tile.height; y++)
        for (size_t x = 0; x < tile.width; x++) {
            int32_t sample = (int32_t)history->samples[0][cell_at(tile, x, y)] + origin;
            outside |= sample < -EXACT_LIMIT || sample > EXACT_LIMIT;
            samples[y * tile.width + x] = sample;
        }
    stream->bits.failed |= outside;
}
