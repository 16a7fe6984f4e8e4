#include "entropy/trellis.h"

#include "base/sizes.h"

enum { ZERO_CHOSEN = TRELLIS_STATES }; /* two bits of a decision, after one for each state */

/* Under this many steps, nothing but 0 ever pays. */
static const float NEGLIGIBLE = 0.9f;

/* A model of the distributions that the entropy coder will choose, fitted to photos. Odds grow as
 * the square of the expected magnitude up to STEEP_UNTIL, and in proportion from there. */
static const float STEEP_UNTIL = 3, LEAST_ODDS = 0.002f, ODDS_OF_GOING_ON = 0.39f,
                   HEAVY_TAIL = 0.01f;
static const struct {
    float odds_of_nonzero, further_bits;
} STATE_KINDS[2] = {{0.9f, 1}, {3.3f, 1.3f}};

/* A value of 1 mostly stands for a little more. */
static const float EXCESS_OF_ONE = 0.25f;

SIMD_INLINE int_vector choose_ints(int_vector mask, int_vector yes, int_vector no)
{
    return (mask & yes) | (~mask & no);
}

SIMD_INLINE float_vector choose(int_vector mask, float_vector yes, float_vector no)
{
    return (float_vector)choose_ints(mask, (int_vector)yes, (int_vector)no);
}

SIMD_INLINE float_vector to_floats(int_vector values)
{
    return __builtin_convertvector(values, float_vector);
}

/* Exact at powers of two, and straight between them. */
SIMD_INLINE float_vector rough_log2(float_vector values)
{
    return to_floats((int_vector)values) * 0x1p-23f - 126.95f;
}

SIMD_INLINE float_vector magnitudes_at(const trellis_grid *grid, size_t row, size_t column)
{
    float_vector steps = load_floats(grid->exact + row * grid->stride + column) * grid->scales[row];
    steps = (float_vector)((int_vector)steps & INT32_MAX);
    float most = (1 << (ESCAPE_BITS + 1)) - 1024;
    return choose(steps < most, steps, (float_vector){0} + most);
}

/* The nearest magnitude that leaves this remainder by 4. Remainders 0 and 2 belong to the even
 * states, and 2 and 1 have odd parity. */
SIMD_INLINE int_vector candidate(float_vector magnitude, int_vector remainder)
{
    int_vector least = __builtin_convertvector(magnitude, int_vector) - 1;
    least &= least > 0;
    return least + ((remainder - least) & 3);
}

/* The cost of the best value for each kind of state and each parity. The bits follow the
 * distributions' family: odds of not being 0, then odds of going on. Returns where 0 beat the
 * nearest value. */
SIMD_INLINE int_vector price_branches(float_vector magnitude, float_vector expected, float lambda,
                                      float_vector prices[2][2])
{
    float_vector steepened =
        expected * choose(expected < STEEP_UNTIL, expected, (float_vector){0} + STEEP_UNTIL);
    float_vector going_on = steepened * ODDS_OF_GOING_ON + (magnitude + 1) * HEAVY_TAIL;
    float_vector stop_bits = rough_log2(1 + going_on), unit_bits = stop_bits - rough_log2(going_on);
    int_vector zero_chosen = {0};
#pragma GCC unroll 2
    for (int odd = 0; odd < 2; odd++) {
        float_vector odds = (steepened + LEAST_ODDS) * STATE_KINDS[odd].odds_of_nonzero;
        float_vector zero_bits = rough_log2(1 + odds);
        float_vector zero = magnitude * magnitude + lambda * zero_bits;
        float_vector one_bits =
            zero_bits - rough_log2(odds) + stop_bits + STATE_KINDS[odd].further_bits;
#pragma GCC unroll 2
        for (int parity = 0; parity < 2; parity++) {
            int_vector value = candidate(magnitude, (int_vector){0} + (2 * parity + 3 * odd) % 4);
            float_vector miss = magnitude - to_floats(value);
            if (odd && parity)
                miss -= choose(value == 1, (float_vector){0} + EXCESS_OF_ONE, (float_vector){0});
            float_vector bits = one_bits + unit_bits * to_floats(((value + odd) >> 1) - 1);
            float_vector price = miss * miss + lambda * bits;
            if (!parity) {
                int_vector is_zero = (value == 0) | (zero < price);
                price = choose(is_zero, zero, price);
                zero_chosen |= is_zero & (int)(1u << (ZERO_CHOSEN + odd));
            }
            prices[odd][parity] = price;
        }
    }
    return zero_chosen;
}

/* Viterbi's forward pass. Returns the best last state. */
SIMD_INLINE int_vector find_paths(const trellis_grid *grid, size_t column, size_t rows,
                                  int_vector *decisions, float_vector *least_cost)
{
    float_vector costs[TRELLIS_STATES];
    for (int state = 0; state < TRELLIS_STATES; state++)
        costs[state] = (float_vector){0} + (state ? 1e30f : 0);
    for (size_t row = 0; row < rows; row++) {
        int_vector expected;
        memcpy(&expected, grid->values + row * grid->stride + column, sizeof expected);
        float_vector prices[2][2], arrivals[TRELLIS_STATES][2];
        int_vector decision =
            price_branches(magnitudes_at(grid, row, column),
                           to_floats(expected) * (1.0f / EXPECTED_UNIT), grid->lambda, prices);
#pragma GCC unroll 32
        for (int branch = 0; branch < 2 * TRELLIS_STATES; branch++) {
            int state = branch / 2, parity = branch % 2;
            arrivals[next_state(state, parity)][parity] = costs[state] + prices[state & 1][parity];
        }
#pragma GCC unroll 16
        for (int state = 0; state < TRELLIS_STATES; state++) {
            int_vector by_odd = arrivals[state][1] < arrivals[state][0];
            costs[state] = choose(by_odd, arrivals[state][1], arrivals[state][0]);
            decision |= by_odd & (int)(1u << state);
        }
        decisions[row] = decision;
    }
    int_vector best = {0};
    for (int state = 1; state < TRELLIS_STATES; state++) {
        int_vector better = costs[state] < costs[0];
        costs[0] = choose(better, costs[state], costs[0]);
        best = choose_ints(better, (int_vector){0} + state, best);
    }
    *least_cost = costs[0];
    return best;
}

/* Walks the best paths backwards, undoing next_state(). Returns their squared errors. */
SIMD_INLINE float_vector follow_paths(const trellis_grid *grid, size_t column, size_t rows,
                                      const int_vector *decisions, int_vector state)
{
    float_vector squares = {0};
    for (size_t row = rows; row-- > 0;) {
        int_vector parity = decisions[row] >> state & 1, odd = state >> 2;
        state = ((state ^ odd ^ parity << 1) & 3) << 1 | odd;
        float_vector magnitude = magnitudes_at(grid, row, column);
        int_vector value = candidate(magnitude, (parity << 1) - odd);
        value &= (decisions[row] >> (ZERO_CHOSEN + odd) & ~parity & 1) - 1;
        float_vector miss = magnitude - to_floats(value);
        squares += miss * miss;
        int_vector negative = load_floats(grid->exact + row * grid->stride + column) < 0;
        value = (value ^ negative) - negative;
        memcpy(grid->values + row * grid->stride + column, &value, sizeof value);
    }
    return squares;
}

SIMD_INLINE bool any_lane(int_vector mask)
{
    uint64_t words[SIMD_LANES / 2], any = 0;
    memcpy(words, &mask, sizeof words);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        any |= words[i];
    return any;
}

double SIMD_NAME(trellis_quantise)(const trellis_grid *grid, void *scratch)
{
    const trellis_grid own = *grid;
    double total = 0, prices = 0;
    for (size_t column = 0; column < round_up(own.columns, GROUP); column += SIMD_LANES) {
        float_vector squares = {0};
        size_t rows = own.rows;
        for (; rows > 0; rows--) {
            float_vector magnitude = magnitudes_at(&own, rows - 1, column);
            if (any_lane(magnitude > NEGLIGIBLE))
                break;
            squares += magnitude * magnitude;
            memset(own.values + (rows - 1) * own.stride + column, 0, sizeof(int_vector));
        }
        float_vector costs;
        int_vector last_states = find_paths(&own, column, rows, scratch, &costs);
        float_vector misses = follow_paths(&own, column, rows, scratch, last_states);
        for (size_t lane = 0; lane < SIMD_LANES; lane++) {
            total += squares[lane] + misses[lane];
            prices += costs[lane] - misses[lane];
        }
    }
    *own.bits += prices / own.lambda;
    return total;
}

void SIMD_NAME(guess_magnitudes)(const float *restrict exact, float scale, size_t count,
                                 int32_t *restrict magnitudes)
{
    for (size_t start = 0; start < count; start += GROUP)
#pragma omp simd
        for (size_t x = start; x < start + GROUP; x++) {
            float steps = __builtin_fabsf(exact[x] * scale);
            steps = steps < MAGNITUDE_CAP ? steps : MAGNITUDE_CAP;
            magnitudes[x] = steps > 1 ? (int32_t)(steps + 0.4f) : 0;
        }
}

void SIMD_NAME(guess_expected)(const row_model *model, const int32_t *restrict magnitudes,
                               int32_t *restrict values)
{
    const int32_t *restrict expected = model->expected;
    int32_t nearest = model->carry.weight,
            further = nearest * model->carry.decay / (16 - model->carry.decay);
    for (size_t start = 0, count = model->count; start < count; start += GROUP)
#pragma omp simd
        for (size_t x = start; x < start + GROUP; x++)
            values[x] = expected[x] + nearest * (magnitudes - 1)[x] + further * (magnitudes - 2)[x];
}

double SIMD_NAME(guess_cost)(const float *exact, float scale, size_t count, float lambda)
{
    /* Small values cost their square, and large ones a bit for each doubling. */
    float price = lambda * 1.8f;
    float_vector costs = {0};
    for (size_t x = 0; x < count; x += SIMD_LANES) {
        float_vector steps = load_floats(exact + x) * scale;
        costs += to_floats((int_vector)(1 + steps * steps * (1 / price)) - (127 << 23));
    }
    double total = 0;
    for (size_t lane = 0; lane < SIMD_LANES; lane++)
        total += costs[lane];
    return total * price * 0x1p-23;
}
