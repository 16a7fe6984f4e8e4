#include "patch/scores.h"

#include "patch/neighbours.h"

static int32_t reach_above(const patch_factors *factors, size_t row, size_t plane)
{
    return row % factors->stripe_rows ? (int32_t)factors->planes[plane].score_rows[row - 1].reach
                                      : 1;
}

static void move_on(score_neighbours *around, size_t layer, const int32_t *values)
{
    SIMD_CALL(advance_states)(around->states, values, around->model.count);
    SIMD_CALL(note_layer)(around, layer, values);
}

static svdimg_status write_stripe(void *argument, size_t stripe, stream_writer *stream,
                                  void *scratch)
{
    const patch_factors *factors = argument;
    score_neighbours around = neighbours_start(CARVER(scratch), factors);
    int32_t *values = around.spare;
    for (size_t row = stripe * factors->stripe_rows; row < stripe_end(factors, stripe); row++) {
        for (size_t p = 0; p < factors->shape.count; p++) {
            size_t reach = factors->planes[p].score_rows[row].reach;
            const uint8_t *stored = stored_scores(factors, p, row);
            write_signed(&stream->bits, (int32_t)reach - reach_above(factors, row, p));
            SIMD_CALL(begin_plane)(&around, row, p);
            for (size_t layer = 1; layer < factors->tiling.first_layer[reach]; layer++) {
                stored = SIMD_CALL(load_layer)(stored, factors->tiling.lanes, values);
                SIMD_CALL(expect_layer)(&around, layer);
                SIMD_CALL(write_row)(stream, &around.model, values);
                move_on(&around, layer, values);
            }
        }
        SIMD_CALL(end_row)(&around);
    }
    return SVDIMG_OK;
}

svdimg_status scores_write(svdimg_context *context, byte_buffer *body, const patch_factors *factors)
{
    return block_write(context, body, factors->stripes, CARVED_BYTES(neighbours_start, factors),
                       write_stripe, (void *)factors);
}

typedef struct {
    patch_factors *factors;
    const size_t *ranks;
} read_job;

static svdimg_status read_stripe(void *argument, size_t stripe, stream_reader *stream,
                                 void *scratch)
{
    const read_job *job = argument;
    patch_factors *factors = job->factors;
    const patch_tiling *tiling = &factors->tiling;
    score_neighbours around = neighbours_start(CARVER(scratch), factors);
    int32_t *values = around.spare;
    byte_buffer store = {0};
    for (size_t row = stripe * factors->stripe_rows;
         row < stripe_end(factors, stripe) && !stream_failed(stream); row++) {
        for (size_t p = 0; p < factors->shape.count; p++) {
            int32_t before = reach_above(factors, row, p);
            int32_t change =
                read_signed(&stream->bits, 1 - before, (int32_t)tiling->diagonals - before);
            size_t reach = (size_t)before + (size_t)change;
            stream->bits.failed |= tiling->first_layer[reach] > job->ranks[p];
            factors->planes[p].score_rows[row] = (score_row){reach, store.size};
            SIMD_CALL(begin_plane)(&around, row, p);
            for (size_t layer = 1; layer < tiling->first_layer[reach] && !stream_failed(stream);
                 layer++) {
                SIMD_CALL(expect_layer)(&around, layer);
                SIMD_CALL(read_row)(stream, &around.model, values);
                move_on(&around, layer, values);
                SIMD_CALL(store_layer)(&store, values, tiling->lanes);
            }
        }
        SIMD_CALL(end_row)(&around);
    }
    factors->scores[stripe] = store;
    return store.failed ? SVDIMG_OUT_OF_MEMORY : SVDIMG_OK;
}

svdimg_status scores_read(svdimg_context *context, byte_reader *body, const size_t *ranks,
                          patch_factors *factors)
{
    return block_read(context, body, factors->stripes, CARVED_BYTES(neighbours_start, factors),
                      read_stripe, &(read_job){factors, ranks});
}
