#include "linalg/lanczos.h"

#include "base/context.h"
#include "base/parallel.h"
#include "linalg/passes.h"

#include <math.h>

enum {
    SMALLEST_SIDE = 8 * BLOCK,
    SMALLEST_BASIS = 3 * BLOCK,
    GUARD = BLOCK / 2, /* Ritz values past the rank, to judge the gap by */
};

/* Ritz values that add up to less than this share of the energy are all rounding, and so are their
 * residuals. */
static const double ROUNDING_ONLY = 1e-10;

/* Shares of the short side. A basis past the first costs about as much as the whole spectrum, and
 * past the second it is given up. */
static const double BREAK_EVEN_BASIS = 0.72, LARGEST_BASIS = 0.85;

/* A solve can cost as much as many steps, so the first comes when photos have usually converged,
 * and the next when a photo's shortfall would have shrunk enough. Only speed depends on these. */
static const double SHRINK_PER_STEP = 8, SLOWER_FROM = 256, RANK_PER_VECTOR = 0.8;

static size_t usual_basis(const matrix_view *matrix, size_t rank)
{
    size_t size = min_size(17 * rank / 10 + 40, rank + 42 * (short_side(matrix) - rank) / 100);
    double steps_per_solve = 100 * (double)(size * size) / (double)(matrix->rows * matrix->columns);
    return steps_per_solve > 3 ? size + BLOCK : steps_per_solve < 1 ? size - BLOCK : size;
}

bool lanczos_suits(const matrix_view *matrix, size_t rank)
{
    size_t side = short_side(matrix);
    return side > SMALLEST_SIDE && rank < side &&
           (double)usual_basis(matrix, rank) < BREAK_EVEN_BASIS * (double)side;
}

void lanczos_free(lanczos *solver)
{
    for (size_t c = 0; c < SVDIMG_MAX_CHANNELS; c++)
        krylov_free(&solver->bases[c]);
}

lanczos lanczos_start(const matrix_set *set)
{
    lanczos solver = {.set = set};
    for (size_t c = 0; c < set->count; c++)
        solver.bases[c] =
            (krylov_basis){short_side(set->matrices), .image_length = long_side(set->matrices)};
    return solver;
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
                                           : krylov_find_mixes(basis, job->solver->rank));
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

/* What the first vectors of the bases leave out. That is a trace, so it takes no solve. */
static double uncaptured(const lanczos *solver, size_t size)
{
    double rest = total_energy(solver);
    for (size_t c = 0; c < solver->set->count; c++)
        for (size_t i = 0; i < size; i++)
            rest -= solver->bases[c].blocks[i / BLOCK].own[i % BLOCK][i % BLOCK];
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
    double rest = uncaptured(solver, krylov_size(solver->bases)), dropped = 0;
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
 * costs next to nothing, so this skips them. */
static double ceiling_of_rest(const krylov_basis *basis, size_t k, size_t rank)
{
    size_t last = rank + GUARD - 1, end = max_size(k, BLOCK - 1);
    while (end < last && !ends_full_cluster(basis, end))
        end++;
    return basis->ritz.values[min_size(end, last)];
}

/* A Ritz value is within its residual of an eigenvalue, and within the residual's square over the
 * gap to the values left out. */
static double estimate_shortfall(const lanczos *solver)
{
    double shortfall = 0;
    for (size_t c = 0; c < solver->set->count; c++) {
        const double *values = solver->bases[c].ritz.values;
        for (size_t k = 0; k < solver->rank; k++) {
            double residual = krylov_residual(&solver->bases[c], k);
            double gap = values[k] - ceiling_of_rest(&solver->bases[c], k, solver->rank);
            shortfall += residual < gap ? residual * residual / gap : residual;
        }
    }
    return shortfall;
}

/* Exact copies leave no residual, so no shortfall shows them. */
static bool may_hide_copies(const lanczos *solver, double allowance)
{
    for (size_t c = 0; c < solver->set->count; c++) {
        const double *values = solver->bases[c].ritz.values;
        for (size_t k = BLOCK - 1; k + 1 < solver->rank; k++) {
            double height = values[k] - values[solver->rank - 1];
            if (ends_full_cluster(&solver->bases[c], k) &&
                height * (double)(solver->rank - 1 - k) > allowance)
                return true;
        }
    }
    return false;
}

/* The size at which the shortfall should have shrunk by this factor: at the rate seen since the
 * last solve, if there was one. */
static size_t size_to_shrink(lanczos *solver, double factor)
{
    size_t size = krylov_size(solver->bases);
    double steps_taken = (double)(size - solver->last_size) / BLOCK;
    double rate = solver->last_size && solver->last_factor > factor
                      ? log(solver->last_factor / factor) / steps_taken
                      : log(SHRINK_PER_STEP) / fmax((double)size / SLOWER_FROM, 1);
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
    solve_stage solved = goal.rank && goal.rank <= size ? STAGES : MIXES;
    TRY(solve(context, solver, REDUCE, solved));
    double tail = choose_rank(solver, goal);
    double allowance = tail > ROUNDING_ONLY * total_energy(solver) ? tolerance * tail : INFINITY;
    *next = max_size(usual_basis(solver->set->matrices, solver->rank), size + BLOCK);
    if (solver->rank + GUARD > size)
        return SVDIMG_OK;
    TRY(solve(context, solver, solved, STAGES));
    solver->shortfall = estimate_shortfall(solver);

    if (solver->shortfall > allowance) {
        *next = size_to_shrink(solver, solver->shortfall / allowance);
        return SVDIMG_OK;
    }
    if (may_hide_copies(solver, allowance))
        solver->rank = 0;
    *next = 0;
    return SVDIMG_OK;
}

/* For bases of that size, their projected matrices, and about half as many layers. */
static svdimg_status admit(svdimg_context *context, const matrix_set *set, size_t size)
{
    const matrix_view *shape = set->matrices;
    double basis = (double)size * (double)(shape->rows + shape->columns + 2 * size) * sizeof(float);
    double layers = layers_bytes(shape->rows, shape->columns, size / 2);
    return context_admit(context, (double)set->count * (matrix_bytes(shape) + basis + layers));
}

/* Takes one step at least, and goes on to the whole number of blocks nearest that size. */
static svdimg_status grow(svdimg_context *context, lanczos *solver, size_t size)
{
    size_t blocks = krylov_size(solver->bases) / BLOCK;
    size_t wanted = max_size((max_size(size, SMALLEST_BASIS) + BLOCK / 2) / BLOCK, blocks + 1);
    TRY(admit(context, solver->set, wanted * BLOCK));
    return pass_lanczos(context, solver->set, solver->bases, wanted + 1);
}

/* Grows the bases until they capture enough for the goal, which hints at its rank. The hint is 0
 * where that is too high for Lanczos. */
static svdimg_status guess_rank(svdimg_context *context, lanczos *solver, rank_goal goal,
                                size_t *rank)
{
    *rank = 0;
    for (size_t size = BLOCK; goal.tail_share > 10 * SUM_DOUBT; size += BLOCK) {
        size_t likely = (size_t)(RANK_PER_VECTOR * ((double)size - BLOCK / 2.0));
        if (!lanczos_suits(solver->set->matrices, likely))
            break;
        if (size > krylov_size(solver->bases)) /* no further than that rank would need anyway */
            TRY(grow(context, solver, usual_basis(solver->set->matrices, likely)));
        if (uncaptured(solver, size) <= tail_limit(solver, goal)) {
            *rank = likely;
            break;
        }
    }
    return SVDIMG_OK;
}

svdimg_status lanczos_converge(svdimg_context *context, lanczos *solver, rank_goal goal,
                               double tolerance)
{
    const matrix_view *shape = solver->set->matrices;
    size_t largest = (size_t)(LARGEST_BASIS * (double)short_side(shape)) - 2 * (size_t)BLOCK;
    size_t likely = goal.rank;
    if (!likely)
        TRY(guess_rank(context, solver, goal, &likely));
    solver->last_size = 0;
    for (size_t next = usual_basis(shape, likely);
         likely && krylov_size(solver->bases) < largest;) {
        if (krylov_size(solver->bases) + BLOCK / 2 <= max_size(next, SMALLEST_BASIS))
            TRY(grow(context, solver, min_size(next, largest)));
        TRY(check(context, solver, goal, tolerance, &next));
        if (!next)
            return SVDIMG_OK;
    }
    solver->rank = 0;
    return SVDIMG_OK;
}
