#include "whole/layer_coder.h"

#include "base/context.h"
#include "base/parallel.h"
#include "entropy/grid_quantiser.h"
#include "entropy/history.h"
#include "kernels/geometric.h"
#include "kernels/wavelet.h"
#include "whole/decoder.h"

/* The worth of a bit, in squared steps. */
static const float LAMBDA = 0.4f;

static svdimg_status transform_side(void *argument, size_t index, void *scratch)
{
    const layer_stack *layers = &((truncation *)argument)->layers[index / SIDES];
    layer_side side = (layer_side)(index % SIDES);
    for (size_t k = 0; k < layers->rank; k++)
        SIMD_CALL(wavelet_forward)(layer_vector(layers, side, k), layers->lengths[side], scratch);
    return SVDIMG_OK;
}

static size_t longest_vector(const layer_coder *coder)
{
    return max_size(coder->source->shape.width, coder->source->shape.height);
}

svdimg_status layer_coder_adopt(layer_coder *coder, size_t first_plane, truncation *solved,
                                double unit)
{
    for (size_t c = 0; c < solved->count; c++)
        coder->planes[first_plane + c] =
            (struct plane_layers){&solved->layers[c], solved->sigma[c], unit};
    return parallel_for(coder->context, solved->count * SIDES,
                        longest_vector(coder) * sizeof(float), transform_side, solved);
}

/* The stored gain is step^2 / sigma, rounded; the scales make up for the rounding. */
static int32_t gain_code(const struct plane_layers *plane, size_t k, double step)
{
    return geometric_code(step * step / (plane->sigma[k] * plane->unit), GAIN_BITS, GAIN_LIMIT);
}

static float scale_of(const struct plane_layers *plane, size_t k, layer_side side, double step)
{
    double sigma = plane->sigma[k];
    double length =
        sqrt(sigma * plane->unit / geometric_value(gain_code(plane, k, step), GAIN_BITS));
    return sigma > 0 ? (float)(side == LEFT ? length / sigma : length) : 0;
}

typedef struct {
    layer_coder *coder;
    double step;
    double squares[SVDIMG_MAX_CHANNELS * SIDES];
} quantise_job;

static svdimg_status quantise_side(void *argument, size_t index, void *scratch)
{
    quantise_job *job = argument;
    const struct plane_layers *plane = &job->coder->planes[index / SIDES];
    const quantised_layers *stored = &job->coder->factors.planes[index / SIDES];
    layer_side side = (layer_side)(index % SIDES);
    value_grid grid = {stored->values[side], stored->rank, stored->lengths[side], &LAYER_HISTORY};
    grid_quantiser work = grid_quantiser_start(CARVER(scratch), grid);
    for (size_t k = 0; k < stored->rank; k++)
        work.scales[k] = scale_of(plane, k, side, job->step);
    job->squares[index] = quantise_grid(&work, plane->layers->vectors[side], LAMBDA);
    return SVDIMG_OK;
}

/* A layer is held as solved and, if it is kept, as quantised and as decoded or coded. */
static svdimg_status admit(const layer_coder *coder, const size_t *kept)
{
    plane_shape shape = coder->source->shape;
    size_t layers = 0;
    for (size_t p = 0; p < shape.count; p++)
        layers += coder->planes[p].layers->rank + 2 * kept[p];
    return context_admit(coder->context, coder->source->held_bytes +
                                             layers_bytes(shape.height, shape.width, layers));
}

svdimg_status layer_coder_quantise(layer_coder *coder, const size_t *ranks, double step,
                                   double *added)
{
    svdimg_context *context = coder->context;
    whole_factors *factors = &coder->factors;
    size_t count = coder->source->shape.count, live[SVDIMG_MAX_CHANNELS] = {0}, most = 0;
    bool same_ranks = factors->count > 0;
    *added = 0;
    for (size_t p = 0; p < count; p++) {
        const struct plane_layers *plane = &coder->planes[p];
        /* A layer under one step has no coefficient that would not be 0. */
        for (live[p] = ranks[p]; live[p] > 0 && plane->sigma[live[p] - 1] * plane->unit < step;
             live[p]--)
            *added += pow(plane->sigma[live[p] - 1] * plane->unit, 2);
        same_ranks = same_ranks && live[p] == factors->planes[p].rank;
        most = max_size(most, live[p]);
    }
    if (!same_ranks) {
        TRY(admit(coder, live));
        whole_factors_free(factors);
        TRY(whole_factors_create(context, coder->source->shape, live, factors));
    }
    for (size_t p = 0; p < count; p++)
        for (size_t k = 0; k < live[p]; k++)
            factors->planes[p].gains[k] = gain_code(&coder->planes[p], k, step);
    quantise_job job = {.coder = coder, .step = step};
    value_grid largest = {.rows = most, .columns = longest_vector(coder)};
    TRY(parallel_for(context, count * SIDES, CARVED_BYTES(grid_quantiser_start, largest),
                     quantise_side, &job));
    for (size_t i = 0; i < count * SIDES; i++)
        *added += job.squares[i] * step * step;
    return SVDIMG_OK;
}

size_t layer_coder_worthwhile(const layer_coder *coder, size_t plane_index, double step)
{
    const struct plane_layers *plane = &coder->planes[plane_index];
    const layer_stack *layers = plane->layers;
    size_t best_rank = 0;
    double profit = 0, best_profit = 0;
    for (size_t k = 0; k < layers->rank; k++) {
        profit += pow(plane->sigma[k] * plane->unit / step, 2);
        for (layer_side side = LEFT; side < SIDES; side++)
            profit -=
                SIMD_CALL(guess_cost)(layer_vector(layers, side, k), scale_of(plane, k, side, step),
                                      layers->lengths[side], LAMBDA);
        if (profit > best_profit) {
            best_profit = profit;
            best_rank = k + 1;
        }
    }
    return best_rank;
}

static svdimg_status render(plane_coder *self, plane_visitor visitor)
{
    layer_coder *coder = (layer_coder *)self;
    return whole_render(coder->context, &coder->factors, coder->decoded, visitor);
}

static void free_decoded(layer_coder *coder)
{
    for (size_t p = 0; p < SVDIMG_MAX_CHANNELS; p++)
        layers_free(&coder->decoded[p]);
}

static void negate(const quantised_layers *layers)
{
    for (size_t i = 0; i < layers->rank * padded_stride(layers->lengths[LEFT]); i++)
        layers->values[LEFT][i] = -layers->values[LEFT][i];
}

static svdimg_status write(plane_coder *self, byte_buffer *body)
{
    layer_coder *coder = (layer_coder *)self;
    free_decoded(coder); /* makes room for the entropy coder */
    if (!coder->as_colour)
        return whole_factors_write(coder->context, body, &coder->factors);
    const quantised_layers *grey = coder->factors.planes;
    negate(grey);
    svdimg_status status = whole_factors_write(coder->context, body, &(whole_factors){3, {*grey}});
    negate(grey);
    return status;
}

void layer_coder_free(layer_coder *coder)
{
    free_decoded(coder);
    whole_factors_free(&coder->factors);
}

layer_coder layer_coder_start(svdimg_context *context, const plane_source *source, bool as_colour)
{
    return (layer_coder){
        {.render = render, .write = write}, context, .source = source, .as_colour = as_colour};
}
