#include "exact/stencil.h"

#include <math.h>

/* The terms are the taps and the constant. What they predict comes after them. */
enum { MAX_TERMS = MAX_TAPS + 1, SYSTEM = MAX_TERMS + 8, BATCH = 64, NEAREST_TAPS = 6 };

/* About this many pixels of a tile are looked at, in short runs. */
enum { SAMPLED = 2048, RUN = 8 };

/* Differences among the nearest taps that add up to less than this hardly count. */
static const float CALM = 8;

/* As shares of the squared error, times a count of pixels: what a weight's bits are worth, and what
 * a term gains by chance. */
static const double WEIGHT_COST = 16, CHANCE_GAIN = 2;

typedef struct {
    size_t terms, rows;
    double weight; /* of all the rows */
    double products[SYSTEM][SYSTEM];
    _Alignas(64) double batch[SYSTEM][BATCH];
} normal_equations;

static void add_batch(normal_equations *system)
{
    for (size_t i = 0; i <= system->terms; i++)
        for (size_t j = 0; j <= i; j++) {
            double sum = 0;
#pragma omp simd reduction(+ : sum)
            for (size_t row = 0; row < BATCH; row++)
                sum += system->batch[i][row] * system->batch[j][row];
            system->products[j][i] = system->products[i][j] += sum;
        }
}

/* A miss costs bits by its size beside those around it, so busy places count for less. */
static void add_run(normal_equations *system, const stencil *sum, const float *cells, diagonal run)
{
    float scale[RUN] = {0};
    for (size_t k = 1; k < NEAREST_TAPS; k++)
        for (size_t i = 0; i < RUN; i++)
            scale[i] += fabsf(sum->taps[k][run.first + i] - sum->taps[k - 1][run.first + i]);
    for (size_t i = 0; i < RUN; i++) {
        scale[i] = i < run.count ? 1 / sqrtf(CALM + scale[i]) : 0;
        system->weight += scale[i] * scale[i];
    }
    for (size_t k = 0; k <= system->terms; k++) {
        const float *term = k < sum->count ? sum->taps[k] : cells;
        for (size_t i = 0; i < RUN; i++)
            system->batch[k][system->rows % BATCH + i] =
                (double)scale[i] * (k == sum->count ? 1 : term[run.first + i]);
    }
    system->rows += RUN;
    if (system->rows % BATCH == 0)
        add_batch(system);
}

/* Returns the pixels that it took. */
static size_t gather(normal_equations *system, const stencil *sum, tile_area tile,
                     const float *cells)
{
    size_t spacing = RUN * max_size(tile.width * tile.height / SAMPLED, 1), ahead = 0, taken = 0;
    for (size_t t = 0; t < diagonal_count(tile); t++) {
        diagonal line = diagonal_at(tile, t);
        for (; ahead < line.count; ahead += spacing + (spacing > RUN) * (t % 7)) {
            diagonal run = {line.first + ahead, min_size(RUN, line.count - ahead)};
            add_run(system, sum, cells, run);
            taken += run.count;
        }
        ahead = spacing > RUN ? ahead - line.count : 0;
    }
    while (system->rows % BATCH)
        add_run(system, sum, cells, (diagonal){cell_at(tile, 0, 0), 0});
    return taken;
}

/* The sweep operator. Once every term is swept, the last row holds the weights and then the
 * squared error, and the rest is minus the inverse. A second sweep takes a term out again. */
static void sweep(normal_equations *system, size_t k)
{
    double(*a)[SYSTEM] = system->products, pivot = a[k][k], row[SYSTEM];
    memcpy(row, a[k], sizeof row);
    size_t padded = round_up(system->terms + 1, 8);
    for (size_t i = 0; i <= system->terms; i++) {
        double factor = row[i] / pivot;
        for (size_t j = 0; j < padded; j++)
            a[i][j] -= factor * row[j];
        a[i][k] = factor;
    }
    for (size_t i = 0; i <= system->terms; i++)
        a[k][i] = a[i][k];
    a[k][k] = -1 / pivot;
}

/* What the squared error would gain without a term. */
static double worth(const normal_equations *system, size_t k)
{
    double weight = system->products[system->terms][k];
    return weight * weight / -system->products[k][k];
}

void SIMD_NAME(stencil_fit)(stencil *sum, tile_area tile, const float *cells)
{
    normal_equations system = {.terms = sum->count + 1};
    double taken = (double)gather(&system, sum, tile, cells), largest = 0;
    double(*a)[SYSTEM] = system.products, *found = a[system.terms];
    for (size_t k = 0; k < system.terms; k++) {
        largest = fmax(largest, a[k][k]);
        a[k][k] += 1e-11 * a[k][k] + 1e-5 * system.weight; /* for taps that are all alike */
    }
    for (size_t k = 0; k < system.terms; k++)
        sweep(&system, k);

    /* A weight must pay for its bits, and stand clear of chance. So must its precision. */
    double pixels = (double)(tile.width * tile.height);
    double error = fmax(found[system.terms], 1e-4 * system.weight);
    double least_worth = error * (WEIGHT_COST / pixels + CHANCE_GAIN / taken);
    double step = sqrt(12 * (double)system.terms * error / (pixels * largest));
    sum->shift = (int)fmin(fmax(1 - log2(step), 0), MAX_SHIFT);
    double unit = (double)(1 << sum->shift);

    /* The least useful is settled first, and the others make up for its loss or its rounding. */
    bool settled[MAX_TERMS] = {0};
    for (size_t round = 0; round < system.terms; round++) {
        size_t k = system.terms;
        for (size_t i = 0; i < system.terms; i++)
            if (!settled[i] && (k == system.terms || worth(&system, i) < worth(&system, k)))
                k = i;
        double weight = worth(&system, k) > least_worth ? rint(found[k] * unit) : 0;
        sum->weights[k] = (int32_t)fmin(fmax(weight, -WEIGHT_LIMIT), WEIGHT_LIMIT);
        a[k][system.terms] = found[k] -= sum->weights[k] / unit;
        sweep(&system, k);
        settled[k] = true;
    }
}
