#include "stack/runs.h"

#include <float.h>

SIMD_INLINE bool is_present(double sample, double mark)
{
    return (fabs(sample) <= DBL_MAX) & (sample != mark);
}

void SIMD_NAME(tally_run)(const double *samples, size_t count, double mark, tally *seen)
{
    double low = seen->low, high = seen->high, present = 0, sum = 0, squares = 0;
#pragma omp simd reduction(min : low) reduction(max : high) reduction(+ : present, sum, squares)
    for (size_t i = 0; i < count; i++) {
        bool counts = is_present(samples[i], mark);
        double sample = counts ? samples[i] : 0;
        double for_low = counts ? sample : INFINITY, for_high = counts ? sample : -INFINITY;
        low = for_low < low ? for_low : low;
        high = for_high > high ? for_high : high;
        present += counts ? 1.0 : 0.0;
        sum += sample;
        squares += sample * sample;
    }
    *seen = (tally){low, high, seen->count + present, seen->sum + sum, seen->squares + squares};
}

void SIMD_NAME(compare_run)(const double *source, const double *copy, size_t count, double mark,
                            misfit *found)
{
    double squares = 0, largest = found->largest, unmatched = 0;
#pragma omp simd reduction(max : largest) reduction(+ : squares, unmatched)
    for (size_t i = 0; i < count; i++) {
        bool in_source = is_present(source[i], mark), in_copy = is_present(copy[i], NAN);
        double error = (in_source & in_copy) ? fabs(source[i] - copy[i]) : 0;
        squares += error * error;
        largest = error > largest ? error : largest;
        unmatched += in_source != in_copy ? 1.0 : 0.0;
    }
    *found = (misfit){found->squares + squares, largest, found->unmatched + unmatched};
}

void SIMD_NAME(samples_to_values)(const double *samples, size_t count, double low, double scale,
                                  float offset, float *values)
{
    for (size_t i = 0; i < count; i++)
        values[i] = (float)((samples[i] - low) * scale) - offset;
}

/* Not-a-number gives the low end. */
SIMD_INLINE double settle(double above_low, const sample_rule *rule, svdimg_entry_type type)
{
    double low = rule->limits.low, high = rule->limits.high, width = high - low;
    above_low = above_low > 0 ? above_low : 0;
    above_low = above_low < width ? above_low : width;
    double sample = low + (is_float(type) ? above_low : (double)(int32_t)(above_low + 0.5));
    if (is_float(type))
        sample = sample < high ? sample : high;
    if (type == SVDIMG_ENTRIES_FLOAT)
        sample = (float)sample;
    return sample == rule->mark ? rule->below_mark : sample;
}

/* All integer types settle alike. */
#define SETTLE_EACH(above_low)                                                                     \
    const sample_rule own = *rule;                                                                 \
    if (own.type == SVDIMG_ENTRIES_DOUBLE)                                                         \
        for (size_t i = 0; i < count; i++)                                                         \
            samples[i] = settle(above_low, &own, SVDIMG_ENTRIES_DOUBLE);                           \
    else if (own.type == SVDIMG_ENTRIES_FLOAT)                                                     \
        for (size_t i = 0; i < count; i++)                                                         \
            samples[i] = settle(above_low, &own, SVDIMG_ENTRIES_FLOAT);                            \
    else                                                                                           \
        for (size_t i = 0; i < count; i++)                                                         \
        samples[i] = settle(above_low, &own, SVDIMG_ENTRIES_UINT16)

void SIMD_NAME(values_to_samples)(const float *values, size_t count, float offset,
                                  const sample_rule *rule, double *samples)
{
    double width = rule->limits.high - rule->limits.low;
    SETTLE_EACH((double)(values[i] + offset) * width);
}

void SIMD_NAME(levels_to_samples)(const int32_t *levels, size_t count, double step,
                                  const sample_rule *rule, double *samples)
{
    SETTLE_EACH((double)levels[i] * step);
}

void SIMD_NAME(mend_samples)(const int32_t *steps, size_t count, double step,
                             const sample_rule *rule, double *samples)
{
    SETTLE_EACH((samples[i] - own.limits.low) + (double)steps[i] * step);
}

void SIMD_NAME(store_run)(const double *restrict samples, size_t count, svdimg_entry_type type,
                          void *restrict entries)
{
    if (type == SVDIMG_ENTRIES_DOUBLE)
        memcpy(entries, samples, count * sizeof *samples);
    else if (type == SVDIMG_ENTRIES_FLOAT)
        for (size_t i = 0; i < count; i++)
            ((float *)entries)[i] = (float)samples[i];
    else if (entry_bytes(type) == 2)
        for (size_t i = 0; i < count; i++)
            ((uint16_t *)entries)[i] = (uint16_t)(int32_t)samples[i];
    else
        for (size_t i = 0; i < count; i++)
            ((uint8_t *)entries)[i] = (uint8_t)(int32_t)samples[i];
}
