#include "patch/syntax.h"

#include "base/context.h"
#include "patch/scores.h"

/* The planes' means are dealt out to some streams, and the maps end the last. */
typedef struct {
    patch_factors *factors;
    size_t streams;
} means_job;

/* A stream costs 12 bytes, so one is added only where it saves real time. */
enum { MEANS_PER_STREAM = 1 << 15 };

/* Map 0 is the coarseness. */
static patch_map map_of(const patch_factors *factors, size_t index)
{
    return index ? pair_map(&factors->axes, index - 1) : factors->coarseness;
}

static size_t maps_end(const means_job *job, size_t stream)
{
    return stream + 1 == job->streams ? 1 + pair_count(job->factors->axes.planes) : 0;
}

static svdimg_status write_means(void *argument, size_t index, stream_writer *stream, void *scratch)
{
    const means_job *job = argument;
    for (size_t p = index; p < job->factors->shape.count; p += job->streams)
        write_grid(stream, mean_grid(job->factors, p), scratch);
    for (size_t i = !has_coarseness(job->factors); i < maps_end(job, index); i++)
        write_map(stream, map_of(job->factors, i), scratch);
    return SVDIMG_OK;
}

static svdimg_status read_means(void *argument, size_t index, stream_reader *stream, void *scratch)
{
    const means_job *job = argument;
    for (size_t p = index; p < job->factors->shape.count; p += job->streams) {
        read_grid(stream, mean_grid(job->factors, p), scratch);
        decode_means(job->factors, p, scratch);
    }
    for (size_t i = !has_coarseness(job->factors); i < maps_end(job, index); i++)
        read_map(stream, map_of(job->factors, i), scratch);
    return SVDIMG_OK;
}

/* Pairs of layers are numbered in order, and a turn states how many pairs it skips. */
static basis_turn pair_after(basis_turn pair)
{
    return pair.second < BASIS_LAYERS
               ? (basis_turn){pair.first, (uint8_t)(pair.second + 1), 0}
               : (basis_turn){(uint8_t)(pair.first + 1), (uint8_t)(pair.first + 2), 0};
}

static void read_basis(bit_reader *bits, patch_basis *basis)
{
    basis->count = read_unsigned(bits, MAX_TURNS);
    size_t spare_pairs = MAX_TURNS - basis->count;
    basis_turn pair = {1, 2, 0};
    for (size_t i = 0; i < basis->count; i++, pair = pair_after(pair)) {
        for (size_t skipped = read_unsigned(bits, spare_pairs); skipped > 0;
             skipped--, spare_pairs--)
            pair = pair_after(pair);
        basis->turns[i] = pair;
        basis->turns[i].tangent = (int8_t)read_signed(bits, -TANGENT_UNIT, TANGENT_UNIT);
    }
}

static void write_weights(bit_writer *bits, const int32_t *weights, size_t count)
{
    while (count > 0 && !weights[count - 1])
        count--;
    write_unsigned(bits, count);
    for (size_t t = 0; t < count; t++)
        write_signed(bits, weights[t]);
}

static void read_weights(bit_reader *bits, int32_t *weights, size_t most)
{
    for (size_t t = 0, count = read_unsigned(bits, most); t < count; t++)
        weights[t] = read_signed(bits, -WEIGHT_LIMIT, WEIGHT_LIMIT);
}

static void write_profile(bit_writer *bits, const step_profile *profile)
{
    bool is_flat = memcmp(profile, &(step_profile){0}, sizeof *profile) == 0;
    write_bits(bits, !is_flat, 1);
    if (is_flat)
        return;
    for (size_t k = 0; k < PROFILE_KNOTS; k++)
        write_signed(bits, profile->knots[k] - (k ? profile->knots[k - 1] : 0));
    write_signed(bits, profile->follow);
    write_signed(bits, profile->tilt);
}

static void read_profile(bit_reader *bits, step_profile *profile)
{
    if (!read_bits(bits, 1))
        return;
    for (size_t k = 0; k < PROFILE_KNOTS; k++)
        profile->knots[k] = read_change(bits, k ? profile->knots[k - 1] : 0, KNOT_LIMIT);
    profile->follow = read_signed(bits, -FOLLOW_LIMIT, FOLLOW_LIMIT);
    profile->tilt = read_signed(bits, -FOLLOW_LIMIT, FOLLOW_LIMIT);
}

svdimg_status patch_factors_write(svdimg_context *context, byte_buffer *body,
                                  const patch_factors *factors)
{
    size_t planes = factors->shape.count;
    size_t means = planes * factors->tiling.rows * factors->tiling.columns;
    means_job job = {(patch_factors *)factors,
                     min_size(divide_up(means, MEANS_PER_STREAM), planes)};
    bit_writer bits = {.bytes = body};
    write_unsigned(&bits, factors->stripe_rows - SHORTEST_STRIPE);
    write_signed(&bits, factors->step_code);
    write_unsigned(&bits, factors->axes.planes);
    write_unsigned(&bits, job.streams - 1);
    write_unsigned(&bits, (size_t)factors->edge - 1);
    for (size_t p = 0; p < planes; p++) {
        write_profile(&bits, &factors->planes[p].profile);
        write_weights(&bits, factors->filters[p].weights, filter_terms(p));
    }
    bits_flush(&bits);
    TRY(block_write(context, body, job.streams, means_scratch_bytes(factors), write_means, &job));
    return scores_write(context, body, factors);
}

svdimg_status patch_factors_read(svdimg_context *context, byte_reader body, patch_header header,
                                 patch_factors **factors)
{
    bit_reader bits = bits_of(body);
    size_t planes = header.shape.count, streams = planes, edge = PLAIN_EDGE;
    patch_outline outline = {header.version, header.shape, .side = header.side};
    outline.stripe_rows = SHORTEST_STRIPE + read_unsigned(&bits, SVDIMG_MAX_SIDE);
    int32_t step_code = read_signed(&bits, -STEP_LIMIT, STEP_LIMIT);
    if (header.version > 1) {
        outline.turned_planes = read_unsigned(&bits, min_size(planes, MAX_TURNED_PLANES));
        streams = 1 + read_unsigned(&bits, planes - 1);
        edge = 1 + read_unsigned(&bits, EDGE_LIMIT - 1);
    }
    patch_factors *read = *factors = patch_factors_create(outline);
    if (!read)
        return FAIL_MEMORY(context);
    read->step_code = step_code;
    read->edge = (int32_t)edge;
    for (size_t p = 0; p < planes; p++) {
        patch_plane *plane = &read->planes[p];
        if (header.version > 1)
            read_profile(&bits, &plane->profile);
        else
            read_basis(&bits, &plane->basis);
        profile_steps(&plane->profile, &read->tiling, plane->steps);
        read_weights(&bits, read->filters[p].weights, filter_terms(p));
    }
    bits_finish(&bits, &body);
    TRY(block_read(context, &body, streams, means_scratch_bytes(read), read_means,
                   &(means_job){read, streams}));
    if (!header.ranks)
        return SVDIMG_OK;
    TRY(scores_read(context, &body, header.ranks, read));
    return body.left ? FAIL_DAMAGED(context) : SVDIMG_OK;
}
