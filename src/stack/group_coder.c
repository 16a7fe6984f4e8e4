#include "stack/group_coder.h"

#include "base/context.h"
#include "patch/encoder.h"
#include "patch/regions.h"
#include "patch/survey.h"
#include "stack/figures.h"
#include "stack/mixing.h"
#include "stack/weights_quantiser.h"

enum { BLOCK_BANDS = 24 };

void group_coder_free(group_coder *coder)
{
    if (coder->patches)
        coder->patches->destroy(coder->patches);
    weights_free(&coder->weights);
    release(coder->shares);
    *coder = (group_coder){.values = coder->values};
}

/* Eigenpictures are made as they are read: held as floats, they could outweigh the stack. */
static void project_row(const void *self, size_t y, float *const *rows)
{
    const group_coder *coder = self;
    const svdimg_stack *stack = coder->values->stack;
    size_t bands = coder->group->list.bands, origin = coder->group->first * frame_bands(stack);
    size_t rank = coder->header.rank;
    _Alignas(64) float block[BLOCK_BANDS][RUN];
    for (size_t x = 0; x < stack->width; x += RUN)
        for (size_t first = 0; first < bands; first += BLOCK_BANDS) {
            size_t count = min_size(RUN, stack->width - x),
                   padded = round_up(count, SIMD_MAX_LANES);
            size_t depth = min_size(BLOCK_BANDS, bands - first);
            for (size_t i = 0; i < depth; i++) {
                memset(block[i] + padded - SIMD_MAX_LANES, 0, SIMD_MAX_LANES * sizeof(float));
                read_values(coder->values, (band_run){origin + first + i, y, x, count},
                            coder->weights.decoded[first + i], block[i]);
            }
            SIMD_CALL(multiply_fused)
            (&(product){rank, depth, padded, coder->shares + first, padded_stride(bands), 1,
                        block[0], RUN, rows[0] + x, row_spacing(rows, rank), first > 0});
        }
}

static svdimg_status choose_patch_size(group_coder *coder)
{
    SCOPED_BLOCK patch_survey *survey = NULL;
    TRY(patch_survey_create(coder->values->context, &coder->eigenpictures, 0, coder->fitted_step,
                            &survey));
    coder->header.patch_size = patch_survey_side(survey, coder->fitted_step);
    return SVDIMG_OK;
}

static svdimg_status start_patches(group_coder *coder)
{
    svdimg_context *context = coder->values->context;
    const svdimg_stack *stack = coder->values->stack;
    size_t rank = coder->header.rank, bands = coder->group->list.bands;
    if (!(coder->shares = allocate(rank * padded_stride(bands), sizeof *coder->shares)))
        return FAIL_MEMORY(context);
    TRY(invert_weights(context, &coder->weights, coder->shares));
    coder->eigenpictures = (plane_source){
        {stack->width, stack->height, rank}, project_row, coder, .peak = sqrt((double)bands)};
    /* Large patches take twice the memory. */
    if (2 * rank <= most_pictures(stack))
        TRY(choose_patch_size(coder));
    /* Planes that turn together can't be parted, and a file of a chosen rank is for truncating. */
    size_t turned = coder->group->list.is_fixed ? 0 : min_size(rank, MAX_TURNED_PLANES);
    patch_style style = {coder->header.patch_size, .turned_planes = turned};
    return patch_coder_create(context, &coder->eigenpictures, style, &coder->patches);
}

static svdimg_status start_group(group_coder *coder, const group_axes *group, double step)
{
    group_coder_free(coder);
    size_t rank = estimate_pictures(group->list, step).rank;
    coder->group = group;
    coder->fitted_step = step;
    coder->header = (group_header){group->first, group->frames, rank, rank, .patch_size = 8};
    TRY(quantise_weights(coder->values, group, step, &coder->header, &coder->weights));
    return rank ? start_patches(coder) : SVDIMG_OK;
}

/* Rows come from several threads, so each has its own sums. */
typedef struct {
    const svdimg_stack *stack;
    size_t first; /* frame */
    misfit *rows; /* for each frame, then each row */
} row_misfits;

static void measure_run(void *argument, band_run run, const double *samples)
{
    const row_misfits *job = argument;
    _Alignas(64) double source[RUN];
    read_run_of(job->stack, run, source);
    size_t frame = run.band / frame_bands(job->stack) - job->first;
    SIMD_CALL(compare_run)
    (source, samples, run.count, missing_mark(job->stack),
     &job->rows[frame * job->stack->height + run.y]);
}

static svdimg_status render_coded(void *patches, plane_visitor visitor)
{
    return ((plane_coder *)patches)->render(patches, visitor);
}

static svdimg_status measure(const group_coder *coder, misfit *misfits)
{
    const stack_values *values = coder->values;
    const group_header *header = &coder->header;
    size_t height = values->stack->height;
    SCOPED_BLOCK misfit *rows = allocate_zeroed(header->frames * height, sizeof *rows);
    if (!rows)
        return FAIL_MEMORY(values->context);
    row_misfits found = {values->stack, header->first, rows};
    mixer job = {values->contents, header,        &coder->weights,
                 header->rank,     header->first, header->first + header->frames,
                 measure_run,      &found};
    TRY(mix_group(values->context, &job, render_coded, coder->patches));
    for (size_t frame = 0; frame < header->frames; frame++) {
        misfits[header->first + frame] = misfit_sum(rows + frame * height, height);
        misfits[header->first + frame].unmatched = 0; /* the gaps come back by their own chunk */
    }
    return SVDIMG_OK;
}

svdimg_status code_group(group_coder *coder, const group_axes *group, group_steps steps,
                         byte_buffer *groups, misfit *misfits)
{
    if (coder->group != group || coder->fitted_step != steps.fitted_step) {
        TRY(start_group(coder, group, steps.fitted_step));
        steps.choices_held = false;
    }
    SCOPED(buffer_free) byte_buffer patches = {0};
    if (coder->patches) {
        kept_layers kept;
        TRY(coder->patches->quantise(coder->patches, steps.step, steps.choices_held, &kept));
        TRY(coder->patches->write(coder->patches, &patches));
    }
    TRY(group_write(coder->values->context, groups, &coder->header, &coder->weights, &patches));
    return measure(coder, misfits);
}
