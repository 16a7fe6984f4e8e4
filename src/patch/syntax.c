#include "patch/syntax.h"

#include "base/context.h"
#include "base/memory.h"
#include "kernels/wavelet.h"
#include "patch/scores.h"

patch_factors *patch_factors_create(const container_header *header, size_t stripe_rows)
{
    patch_factors *factors = allocate_zeroed(1, sizeof *factors);
    if (!factors)
        return NULL;
    const patch_grid *grid = &factors->grid;
    patch_grid_init(&factors->grid, header->shape.width, header->shape.height, header->patch_size);
    factors->planes = (size_t)header->shape.channels;
    factors->stripe_rows = stripe_rows;
    factors->stripes = divide_up(grid->rows, stripe_rows);
    factors->score_rows = allocate_zeroed(grid->rows, sizeof *factors->score_rows);
    factors->scores = allocate_zeroed(factors->stripes, sizeof *factors->scores);
    bool complete = factors->score_rows && factors->scores;
    for (size_t p = 0; p < factors->planes; p++) {
        factors->coded_means[p] =
            allocate_zeroed(grid->rows, padded_stride(grid->columns) * sizeof(int32_t));
        factors->means[p] = allocate(grid->rows, padded_stride(grid->columns) * sizeof(float));
        complete = complete && factors->coded_means[p] && factors->means[p];
    }
    if (complete)
        return factors;
    patch_factors_free(factors);
    return NULL;
}

void patch_factors_free(patch_factors *factors)
{
    if (!factors)
        return;
    for (size_t p = 0; p < factors->planes; p++) {
        release(factors->coded_means[p]);
        release(factors->means[p]);
    }
    for (size_t i = 0; factors->scores && i < factors->stripes; i++)
        buffer_free(&factors->scores[i]);
    release(factors->scores);
    release(factors->score_rows);
    release(factors);
}

size_t means_scratch_bytes(const patch_factors *factors)
{
    return history_bytes(max_size(factors->grid.rows, factors->grid.columns));
}

void decode_means(patch_factors *factors, size_t plane, void *scratch)
{
    const patch_grid *grid = &factors->grid;
    size_t stride = padded_stride(grid->columns);
    for (size_t i = 0; i < grid->rows * stride; i++)
        factors->means[plane][i] = (float)factors->coded_means[plane][i] * MEAN_STEP;
    SIMD_CALL(wavelet_inverse_grid)
    (factors->means[plane], grid->rows, grid->columns, stride, scratch);
}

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

static const basis_turn FIRST_PAIR = {1, 2, 0};

static void write_basis(bit_writer *bits, const patch_basis *basis)
{
    write_unsigned(bits, basis->count);
    basis_turn pair = FIRST_PAIR;
    for (size_t i = 0; i < basis->count; i++, pair = pair_after(pair)) {
        basis_turn turn = basis->turns[i];
        size_t skipped = 0;
        for (; pair.first != turn.first || pair.second != turn.second; pair = pair_after(pair))
            skipped++;
        write_unsigned(bits, skipped);
        write_signed(bits, turn.tangent);
    }
}

static void read_basis(bit_reader *bits, patch_basis *basis)
{
    basis->count = read_unsigned(bits, MAX_TURNS);
    size_t spare_pairs = MAX_TURNS - basis->count;
    basis_turn pair = FIRST_PAIR;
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
    for (size_t p = 0; p < factors->planes; p++) {
        write_basis(&bits, &factors->bases[p]);
        write_weights(&bits, factors->filter.weights[p], filter_terms(p));
    }
    bits_flush(&bits);
    TRY(block_write(context, body, factors->planes, means_scratch_bytes(factors), write_means,
                    (void *)factors));
    return scores_write(context, body, factors);
}

svdimg_status patch_factors_read(svdimg_context *context, const container *contents,
                                 patch_factors **factors)
{
    const container_header *header = &contents->header;
    byte_reader body = contents->parts[PART_FACTORS];
    bit_reader bits = bits_of(body);
    size_t stripe_rows = SHORTEST_STRIPE + read_unsigned(&bits, SVDIMG_MAX_SIDE);
    patch_factors *read = *factors = patch_factors_create(header, stripe_rows);
    if (!read)
        return FAIL_MEMORY(context);
    read->step_code = read_signed(&bits, -STEP_LIMIT, STEP_LIMIT);
    for (size_t p = 0; p < read->planes; p++) {
        read_basis(&bits, &read->bases[p]);
        read_weights(&bits, read->filter.weights[p], filter_terms(p));
    }
    bits_finish(&bits, &body);
    TRY(block_read(context, &body, read->planes, means_scratch_bytes(read), read_means, read));
    TRY(scores_read(context, &body, header, read));
    return body.left ? FAIL_DAMAGED(context) : SVDIMG_OK;
}
