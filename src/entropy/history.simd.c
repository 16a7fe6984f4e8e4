#include "entropy/history.h"

void SIMD_NAME(history_add)(row_history *history, const int32_t *restrict values)
{
    const history_rule rule = *history->rule;
    history->rows_seen += history->rows_seen < rule.memory;
    history->model.carry = rule.carry;
    int32_t share = EXPECTED_UNIT / history->rows_seen;
    int32_t *restrict mean = history->mean, *restrict expected = history->expected;
    size_t count = history->model.count;
    for (size_t x = 0; x < count; x++)
        mean[x] = (mean[x] * (EXPECTED_UNIT - share) >> 8) + capped_magnitude(values[x]) * share;
    for (size_t x = 0; x < count; x++)
        expected[x] = (rule.above * mean[x] + rule.diagonal * ((mean - 1)[x] + mean[x + 1])) >> 6;
}
