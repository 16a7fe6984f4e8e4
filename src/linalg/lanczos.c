#include "linalg/lanczos.h"

#include "base/context.h"
#include "base/parallel.h"
#include "base/scoped.h"
#include "linalg/forecast.h"
#include "linalg/passes.h"

#include <math.h>

enum {
    SMALLEST_SIDE = 128,
    SMALLEST_BASIS = 5 * BLOCK, /* fewer steps can overlook the top of a cluster */
    GUARD = BLOCK,              /* Ritz values past the rank, to judge the gap by */
};

/* Ritz values that add up to less than this share of the energy are all rounding, and so are their
 * residuals. */
static const double ROUNDING_ONLY = 1e-10;

/* A residual shows some eigenvalue near a Ritz value, but where there is no gap the one that
 * belongs to it may be this many residuals away. */
static const double UNRESOLVED = 3;

/* Where the values past the rank keep this share of the last, the gaps are less to be trusted. */
static const double NEARLY_FLAT = 0.97;

/* For each block of a cluster, rounding leaves a missed copy at least the first share. By the
 * second it outweighs all that lies below it. */
static const double FAINTEST_COPY = 1e-12, PLAIN_COPY = 2e3;

/* Past this share of the short side, a basis is given up for the whole spectrum. */
static const double LARGEST_BASIS = 0.85;

/* Only speed depends on these. A step seldom shrinks the shortfall by more than the first, and
 * usually does by the second, though by less in a basis past the third. A basis captures about as
 * much as that share of its size in layers. */
static const double MOST_SHRINK = 30, USUAL_SHRINK = 6, SLOWER_FROM = 200, RANK_PER_VECTOR = 0.8;

bool lanczos_suits(const matrix_view *matrix, size_t rank)
{
    return short_side(matrix) > SMALLEST_SIDE && 2 * rank < short_side(matrix);
}

void lanczos_free(lanczos *solver)
{
    release(solver->bases->records);
    for (size_t c = 0; c < SVDIMG_MAX_CHANNELS; c++)
        krylov_free(&solver->bases[c]);
}

svdimg_status lanczos_start(svdimg_context *context, const matrix_set *set, bool as_integers,
                            lanczos *solver)
{
    *solver = (lanczos){.set = set};
    size_t rows = set->matrices->rows, columns = set->matrices->columns;
    for (krylov_basis *basis = solver->bases; basis < solver->bases + set->count; basis++) {
        *basis = (krylov_basis){.lengths = {rows, columns}};
        if (as_integers && !(basis->rounded.integers =
                                 allocate(BLOCK * pairs_stride(columns), 2 * sizeof(int16_t))))
            return FAIL_MEMORY(context);
    }
    return SVDIMG_OK;
}

typedef enum { REDUCE, VALUES, MIXES, STAGES } solve_stage;

typedef struct {
    lanczos *solver;
    solve_stage first;
    task_chains chains;
} solve_job;

static svdimg_status solve_one(void *argument, size_t index, void *scratch)
{
    (void)scratch;
    solve_job *job = argument;
    size_t c = index % job->solver->set->count, done = index / job->solver->set->count;
    if (!chain_await(&job->chains, c, done))
        return SVDIMG_OK;
    krylov_basis *basis = &job->solver->bases[c];
    size_t stage = job->first + done;
    return chain_advance(&job->chains, c,
                         stage == REDUCE   ? krylov_reduce(basis)
                         : stage == VALUES ? eigen_values(&basis->ritz)
                                           : krylov_find_mixes(basis, job->solver->rank + GUARD));
}

static svdimg_status solve(svdimg_context *context, lanczos *solver, solve_stage first,
                           solve_stage end)
{
    return parallel_for(context, (end - first) * solver->set->count, 0, solve_one,
                        &(solve_job){.solver = solver, .first = first});
}

static double total_energy(const lanczos *solver)
{
    return solver->bases[0].energy + solver->bases[1].energy + solver->bases[2].energy;
}

static double pooled_capture(const lanczos *solver, size_t i)
{
    double captured = 0;
    for (size_t c = 0; c < solver->set->count; c++)
        captured += krylov_captured(&solver->bases[c], i);
    return captured;
}

/* What the bases leave out. That is a trace, so it takes no solve. */
static double uncaptured(const lanczos *solver)
{
    double rest = total_energy(solver);
    for (size_t i = 0; i < krylov_size(solver->bases); i++)
        rest -= pooled_capture(solver, i);
    return rest;
}

static double pooled_value(const lanczos *solver, size_t k)
{
    double value = 0;
    for (size_t c = 0; c < solver->set->count; c++)
        value += solver->bases[c].ritz.values[k];
    return value;
}

/* Errs toward a higher rank: the caller measures the tails before it chooses. */
static double tail_limit(const lanczos *solver, rank_goal goal)
{
    return (goal.tail_share - SUM_DOUBT) * total_energy(solver);
}

/* Sets the rank, and returns a lower bound on its tail that holds whatever the rounding. */
static double choose_rank(lanczos *solver, rank_goal goal)
{
    double rest = uncaptured(solver), dropped = 0;
    size_t rank = krylov_size(solver->bases);
    while (
        rank > max_size(goal.rank, 1) &&
        (goal.rank || rest + dropped + pooled_value(solver, rank - 1) <= tail_limit(solver, goal)))
        dropped += pooled_value(solver, --rank);
    solver->rank = rank;
    return dropped + fmax(rest - SUM_DOUBT * total_energy(solver), 0);
}

/* A block finds at most BLOCK copies of a repeated value. If that many end at value k, well above
 * the values after them, there may be more that it can't see. */
static bool ends_full_cluster(const krylov_basis *basis, size_t k)
{
    const double *values = basis->ritz.values;
    double drop = values[k] - values[min_size(k + BLOCK, basis->ritz.size - 1)];
    return values[k + 1 - BLOCK] - values[k] < 0.25 * drop;
}

/* How high the values left out may reach, for Ritz value k. Mixing with the next few after the rank
 * costs next to nothing, so this skips them, unless they end a cluster: then those that it hides
 * may be as high as any of its last block. */
static double ceiling_of_rest(const krylov_basis *basis, size_t k, size_t rank)
{
    size_t last = rank + GUARD - 1, end = max_size(k, BLOCK - 1);
    while (end <= last && !ends_full_cluster(basis, end))
        end++;
    size_t highest = end <= last ? end + 1 - BLOCK : last;
    return basis->ritz.values[highest] + krylov_residual(basis, highest);
}

/* A Ritz value is within its residual of an eigenvalue, and within the residual's square over the
 * gap to the values left out. That holds only for a small residual, so a large one narrows the gap.
 */
static double likely_rise(const krylov_basis *basis, size_t k, size_t rank)
{
    const double *values = basis->ritz.values;
    double residual = krylov_residual(basis, k), gap = values[k] - ceiling_of_rest(basis, k, rank);
    if (k >= rank) { /* it counts as far as it may overtake the last one kept */
        double rise = residual < gap ? residual * residual / gap : residual;
        return fmax(rise - (values[rank - 1] - values[k]), 0);
    }
    gap -= 2 * residual;
    return residual * (residual < UNRESOLVED * gap ? residual / gap : UNRESOLVED);
}

static double estimate_shortfall(const lanczos *solver)
{
    double shortfall = 0;
    for (const krylov_basis *basis = solver->bases; basis < solver->bases + solver->set->count;
         basis++) {
        const double *last = basis->ritz.values + solver->rank - 1;
        double caution = last[GUARD] > NEARLY_FLAT * last[0] ? 2 : 1;
        for (size_t k = 0; k < solver->rank + GUARD; k++)
            shortfall += caution * likely_rise(basis, k, solver->rank);
    }
    return shortfall;
}

/* A copy that the block missed starts out the fainter, the narrower its cluster and the more blocks
 * that fills. Each later step raises it above the values below by a Chebyshev polynomial. Gives the
 * size of basis at which it would have shown. */
static double size_to_show_copy(const krylov_basis *basis, size_t k)
{
    const double *values = basis->ritz.values;
    double below = values[min_size(k + BLOCK, basis->ritz.size - 1)], drop = values[k] - below;
    size_t members = BLOCK;
    while (members <= k && values[k - members] - values[k] < drop)
        members++;
    double faintness = fmax(pow((values[k + 1 - BLOCK] - values[k]) / drop, 2), FAINTEST_COPY);
    double growth = log(PLAIN_COPY) - log(faintness) * (double)members / BLOCK;
    double steps = growth / acosh(2 * values[k] / below - 1);
    return (double)k + BLOCK * (steps + 2);
}

/* Exact copies leave no residual, so no shortfall shows them. */
static double size_to_show_copies(const lanczos *solver, double allowance)
{
    double size = 0;
    for (size_t c = 0; c < solver->set->count; c++) {
        const double *values = solver->bases[c].ritz.values;
        for (size_t k = BLOCK - 1; k + 1 < solver->rank; k++) {
            double height = values[k] - values[solver->rank - 1];
            if (ends_full_cluster(&solver->bases[c], k) &&
                height * (double)(solver->rank - 1 - k) > allowance)
                size = fmax(size, size_to_show_copy(&solver->bases[c], k));
        }
    }
    return fmin(size, SVDIMG_MAX_SIDE);
}

/* The size at which the shortfall should have shrunk by this factor: at the rate seen since the
 * last solve, if there was one. */
static size_t size_to_shrink(lanczos *solver, double factor)
{
    size_t size = krylov_size(solver->bases);
    double steps_taken = (double)(size - solver->last_size) / BLOCK;
    double rate = solver->last_size && solver->last_factor > factor
                      ? log(solver->last_factor / factor) / steps_taken
                      : log(USUAL_SHRINK) / fmax((double)size / SLOWER_FROM, 1);
    solver->last_size = size;
    solver->last_factor = factor;
    return size + BLOCK * (size_t)ceil(fmin(log(factor) / rate, (double)size / (5 * BLOCK)));
}

/* Solves the projected matrices. Sets the size at which to solve again, or 0 to stop. */
static svdimg_status check(svdimg_context *context, lanczos *solver, rank_goal goal,
                           double tolerance, size_t *next)
{
    size_t size = krylov_size(solver->bases);
    /* Where the rank is given, its mixes need not wait for every matrix's values. */
    solver->rank = goal.rank;
    solve_stage solved = goal.rank && goal.rank + GUARD <= size ? STAGES : MIXES;
    TRY(solve(context, solver, REDUCE, solved));
    double tail = choose_rank(solver, goal);
    double allowance = tail > ROUNDING_ONLY * total_energy(solver) ? tolerance * tail : INFINITY;
    *next = size + max_size(size / 4, BLOCK);
    if (solver->rank + GUARD > size)
        return SVDIMG_OK;
    TRY(solve(context, solver, solved, STAGES));
    solver->shortfall = estimate_shortfall(solver);
    if (solver->shortfall > allowance) {
        *next = size_to_shrink(solver, solver->shortfall / allowance);
        return SVDIMG_OK;
    }
    size_t safe = round_up((size_t)size_to_show_copies(solver, allowance), BLOCK);
    *next = safe > size ? safe : 0;
    return SVDIMG_OK;
}

static size_t largest_basis(const lanczos *solver)
{
    return (size_t)(LARGEST_BASIS * (double)short_side(solver->set->matrices)) - 2 * (size_t)BLOCK;
}

/* Moves the bases to one block with that much room for each. Refuses unless their projected
 * matrices and about half as many layers will fit too. */
static svdimg_status reserve(svdimg_context *context, lanczos *solver, size_t capacity)
{
    const matrix_view *shape = solver->set->matrices;
    size_t count = solver->set->count, stride = krylov_stride(solver->bases);
    double bytes = (double)capacity * (double)(stride + 2 * capacity) * sizeof(float) +
                   layers_bytes(shape->rows, shape->columns, capacity / 2);
    TRY(context_admit(context, (double)count * (matrix_bytes(shape) + bytes)));
    float *memory = allocate(count * capacity, stride * sizeof *memory);
    if (!memory)
        return FAIL_MEMORY(context);
    SCOPED_BLOCK float *before = solver->bases->records;
    for (krylov_basis *basis = solver->bases; basis < solver->bases + count; basis++) {
        if (before)
            memcpy(memory, basis->records, basis->count * stride * sizeof *memory);
        basis->records = memory;
        memory += capacity * stride;
    }
    solver->capacity = capacity;
    return SVDIMG_OK;
}

/* Takes one step at least, and goes on to the whole number of blocks nearest that size. */
static svdimg_status grow(svdimg_context *context, lanczos *solver, size_t size)
{
    size_t count = max_size((max_size(size, SMALLEST_BASIS) + BLOCK / 2) / BLOCK * BLOCK,
                            krylov_size(solver->bases) + BLOCK) +
                   BLOCK;
    size_t ample = max_size(count + count / 4 + 2 * (size_t)BLOCK, 2 * solver->capacity);
    if (count > solver->capacity)
        TRY(reserve(context, solver, max_size(min_size(ample, largest_basis(solver)), count)));
    return pass_lanczos(context, solver->set, solver->bases, count);
}

/* Grows the bases until they capture enough for the goal, which hints at its rank. The hint is 0
 * where that is too high for Lanczos. */
static svdimg_status guess_rank(svdimg_context *context, lanczos *solver, rank_goal goal,
                                size_t *rank)
{
    for (*rank = goal.rank; !*rank && goal.tail_share > 10 * SUM_DOUBT;) {
        TRY(grow(context, solver, 5 * krylov_size(solver->bases) / 4));
        size_t likely = (size_t)(RANK_PER_VECTOR * (double)krylov_size(solver->bases));
        if (!lanczos_suits(solver->set->matrices, likely))
            break;
        if (uncaptured(solver) <= tail_limit(solver, goal))
            *rank = likely;
    }
    return SVDIMG_OK;
}

/* Grows the bases until they have probably converged, or to the size by which a photo has. */
static svdimg_status grow_as_forecast(svdimg_context *context, lanczos *solver, rank_goal goal,
                                      size_t rank, double tolerance)
{
    size_t latest = min_size(2 * rank + 8 * (size_t)BLOCK, largest_basis(solver));
    SCOPED_BLOCK float *captured = allocate(latest, sizeof *captured);
    if (!captured)
        return FAIL_MEMORY(context);
    if (goal.rank)
        TRY(grow(context, solver, min_size(7 * rank / 5 + 3 * (size_t)BLOCK, latest)));
    const matrix_view *shape = solver->set->matrices;
    for (size_t size; (size = krylov_size(solver->bases)) + BLOCK / 2 < latest;) {
        for (size_t i = 0; i < size; i++)
            captured[i] = (float)pooled_capture(solver, i);
        double shortfall = forecast_shortfall((basis_energies){captured, size, uncaptured(solver)},
                                              goal.rank, tail_limit(solver, goal));
        /* The more steps a solve is worth, the surer to be of it. */
        double solve_steps = 250 * (double)(size * size) / (double)(shape->rows * shape->columns);
        double steps = log(shortfall * sqrt(fmax(solve_steps, 1)) / tolerance) / log(MOST_SHRINK);
        if (!(steps > 0))
            break;
        TRY(grow(context, solver, min_size(size + BLOCK * (size_t)ceil(steps), latest)));
    }
    return SVDIMG_OK;
}

svdimg_status lanczos_converge(svdimg_context *context, lanczos *solver, rank_goal goal,
                               double tolerance)
{
    size_t likely = solver->rank, next = 0;
    if (!likely)
        TRY(guess_rank(context, solver, goal, &likely));
    if (!likely)
        return SVDIMG_OK;
    TRY(grow_as_forecast(context, solver, goal, likely, tolerance));
    solver->last_size = 0;
    for (;;) {
        TRY(check(context, solver, goal, tolerance, &next));
        if (!next || krylov_size(solver->bases) >= largest_basis(solver))
            break;
        TRY(grow(context, solver, min_size(next, largest_basis(solver))));
    }
    solver->rank = next ? 0 : solver->rank;
    return SVDIMG_OK;
}
