/* The search for the nearest fitted observation. */
#include "pca/match.h"

#include "base/context.h"
#include "base/parallel.h"
#include "pca/projection.h"

#include <math.h>
#include <stdlib.h>

enum { QUERIES_TO_A_TASK = 64 };

typedef struct {
    double first_score;
    size_t index;
} ranked_observation;

typedef struct {
    const svdimg_model *model;
    const ranked_observation *order;
    svdimg_matches *matches;
} search_job;

static int compare_first_scores(const void *a, const void *b)
{
    double x = ((const ranked_observation *)a)->first_score;
    double y = ((const ranked_observation *)b)->first_score;
    return (x > y) - (x < y);
}

/* Gives up once the sum passes the limit. */
static double squared_gap(const double *a, const double *b, size_t size, double limit)
{
    double sum = 0;
    for (size_t k = 0; k < size && sum <= limit; k++)
        sum += (a[k] - b[k]) * (a[k] - b[k]);
    return sum;
}

/* The first score spreads the observations most. So walk outward along it, both ways, until it
 * alone puts them further off than the best so far. Of equals, the first fitted wins. */
static void find_nearest(const search_job *job, size_t query)
{
    const svdimg_model *model = job->model;
    const double *scores = job->matches->scores + query * model->components;
    size_t above = 0, nearest = 0;
    for (size_t end = model->observations; above < end;) {
        size_t middle = above + (end - above) / 2;
        if (job->order[middle].first_score < scores[0])
            above = middle + 1;
        else
            end = middle;
    }
    double best = INFINITY;
    for (size_t step = 0, open_ends = 2; open_ends; step++) {
        const size_t places[2] = {above + step, above - 1 - step}; /* wraps round past the start */
        open_ends = 0;
        for (int side = 0; side < 2; side++) {
            if (places[side] >= model->observations)
                continue;
            ranked_observation at = job->order[places[side]];
            if (squared_gap(&at.first_score, scores, 1, best) > best)
                continue;
            open_ends++;
            double gap = squared_gap(model->scores + at.index * model->components, scores,
                                     model->components, best);
            if (gap < best || (gap == best && at.index < nearest)) {
                best = gap;
                nearest = at.index;
            }
        }
    }
    job->matches->nearest[query] = nearest;
    job->matches->distances[query] = sqrt(best);
}

static svdimg_status search_some(void *argument, size_t index, void *scratch)
{
    (void)scratch;
    const search_job *job = argument;
    size_t end = min_size((index + 1) * QUERIES_TO_A_TASK, job->matches->count);
    for (size_t query = index * QUERIES_TO_A_TASK; query < end; query++)
        find_nearest(job, query);
    return SVDIMG_OK;
}

svdimg_status pca_match(svdimg_context *context, const svdimg_model *model, const double *rows,
                        size_t count, svdimg_matches *matches)
{
    if (!model->scores || count == 0)
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "matching needs fitted scores and new data");
    matrix_view data = matrix_of(rows, SVDIMG_ENTRIES_DOUBLE, count, model->features);
    data.means = model->center;
    data.divisors = model->scale;
    SCOPED_BLOCK ranked_observation *order = allocate(model->observations, sizeof *order);
    SCOPED(svdimg_matches_free) svdimg_matches found = {.count = count};
    found.scores = allocate(count, (model->components + 2) * sizeof(double));
    found.nearest = allocate(count, sizeof(size_t));
    if (!order || !found.scores || !found.nearest)
        return FAIL_MEMORY(context);
    found.distances = found.scores + count * model->components;
    found.residuals = found.distances + count;
    TRY(pca_project(context, model, &data, found.scores, found.residuals));
    for (size_t i = 0; i < model->observations; i++)
        order[i] = (ranked_observation){model->scores[i * model->components], i};
    qsort(order, model->observations, sizeof *order, compare_first_scores);
    TRY(parallel_for(context, divide_up(count, QUERIES_TO_A_TASK), 0, search_some,
                     &(search_job){model, order, &found}));
    for (size_t i = 0; i < count; i++)
        if (!isfinite(found.distances[i]) || !isfinite(found.residuals[i]))
            return FAIL(context, SVDIMG_BAD_ARGUMENT,
                        "observation %zu holds NaN, infinity or numbers too large to square",
                        i + 1);
    *matches = TAKE(found);
    return SVDIMG_OK;
}

void svdimg_matches_free(svdimg_matches *matches)
{
    release(matches->scores);
    release(matches->nearest);
    *matches = (svdimg_matches){0};
}
