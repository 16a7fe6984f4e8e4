/* Vector loops over a run of samples along a row. Doubles hold the samples of every type. */
#ifndef SVDIMG_STACK_RUNS_H
#define SVDIMG_STACK_RUNS_H

#include "stack/samples.h"

/* The longest run. A few dozen of them stay in the first cache. */
enum { RUN = 256 };

/* Of the samples that are not missing. */
typedef struct {
    double low, high, count, sum, squares;
} tally;

static const tally NO_TALLY = {.low = INFINITY, .high = -INFINITY};

SIMD_DECLARE(void, tally_run, (const double *samples, size_t count, double mark, tally *seen));

/* How far a copy is from its source, where neither is missing. */
typedef struct {
    double squares, largest;
    double unmatched; /* how many are missing in only one */
} misfit;

SIMD_DECLARE(void, compare_run,
             (const double *source, const double *copy, size_t count, double mark, misfit *found));

/* The least and the greatest sample of a frame or a stack. A *value* is a sample on the scale where
 * these are 0 and 1. */
typedef struct {
    double low, high;
} span;

/* values = (samples - low) * scale - offset */
SIMD_DECLARE(void, samples_to_values,
             (const double *samples, size_t count, double low, double scale, float offset,
              float *values));

/* What makes a decoded number a sample: docs/format.md, "Samples of a stack". */
typedef struct {
    svdimg_entry_type type;
    span limits;
    double mark, below_mark;
} sample_rule;

SIMD_DECLARE(void, values_to_samples,
             (const float *values, size_t count, float offset, const sample_rule *rule,
              double *samples));
SIMD_DECLARE(void, levels_to_samples,
             (const int32_t *levels, size_t count, double step, const sample_rule *rule,
              double *samples));

/* Moves each sample by so many steps. */
SIMD_DECLARE(void, mend_samples,
             (const int32_t *steps, size_t count, double step, const sample_rule *rule,
              double *samples));

/* Stores samples that the type can hold, side by side. */
SIMD_DECLARE(void, store_run,
             (const double *samples, size_t count, svdimg_entry_type type, void *entries));

static inline sample_rule sample_rule_of(const svdimg_stack *stack, span limits)
{
    double mark = missing_mark(stack), below = mark - 1;
    if (is_float(stack->type))
        below = stack->type == SVDIMG_ENTRIES_FLOAT ? nextafterf((float)mark, -INFINITY)
                                                    : nextafter(mark, -INFINITY);
    return (sample_rule){stack->type, limits, mark, below};
}

/* Where a run lies. */
typedef struct {
    size_t band, y, x, count;
} band_run;

static inline void read_run_of(const svdimg_stack *stack, band_run run, double *samples)
{
    matrix_view matrix = band_matrix(stack, run.band);
    SIMD_CALL(read_doubles)(&matrix, (matrix_block){run.y, run.x, 1, run.count}, 1, samples, 0);
}

/* For a stack that stack_allocate() laid out. */
static inline void write_run_of(const svdimg_stack *stack, band_run run, const double *samples)
{
    SIMD_CALL(store_run)
    (samples, run.count, stack->type,
     band_row(stack, run.band, run.y) + run.x * entry_bytes(stack->type));
}

#endif
