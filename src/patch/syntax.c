#include "patch/syntax.h"

#include "base/context.h"
#include "patch/scores.h"

static svdimg_status write_means(void *argument, size_t plane, stream_writer *stream, void *scratch)
{
    write_grid(stream, mean_grid(argument, plane), scratch);
    return SVDIMG_OK;
}

static svdimg_status read_means(void *argument, size_t plane, stream_reader *stream, void *scratch)
{
    read_grid(stream, mean_grid(argument, plane), scratch);
    decode_means(argument, plane, scratch);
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

svdimg_status patch_factors_write(svdimg_context *context, byte_buffer *body,
                                  const patch_factors *factors)
{
    bit_writer bits = {.bytes = body};
    write_unsigned(&bits, factors->stripe_rows - SHORTEST_STRIPE);
    write_signed(&bits, factors->step_code);
    for (size_t p = 0; p < factors->shape.count; p++) {
        write_unsigned(&bits, 0); /* turns */
        write_weights(&bits, factors->filter.weights[p], filter_terms(p));
    }
    bits_flush(&bits);
    TRY(block_write(context, body, factors->shape.count, means_scratch_bytes(factors), write_means,
                    (void *)factors));
    return scores_write(context, body, factors);
}

svdimg_status patch_factors_read(svdimg_context *context, byte_reader body, plane_shape shape,
                                 size_t side, const size_t *ranks, patch_factors **factors)
{
    bit_reader bits = bits_of(body);
    size_t stripe_rows = SHORTEST_STRIPE + read_unsigned(&bits, SVDIMG_MAX_SIDE);
    patch_factors *read = *factors = patch_factors_create(shape, side, stripe_rows);
    if (!read)
        return FAIL_MEMORY(context);
    read->step_code = read_signed(&bits, -STEP_LIMIT, STEP_LIMIT);
    for (size_t p = 0; p < shape.count; p++) {
        read_basis(&bits, &read->bases[p]);
        read_weights(&bits, read->filter.weights[p], filter_terms(p));
    }
    bits_finish(&bits, &body);
    TRY(block_read(context, &body, shape.count, means_scratch_bytes(read), read_means, read));
    TRY(scores_read(context, &body, ranks, read));
    return body.left ? FAIL_DAMAGED(context) : SVDIMG_OK;
}
