#include "cli/batch/existing.h"

#include "cli/files/frames.h"
#include "cli/files/paths.h"
#include "cli/files/stamp.h"
#include "cli/print/message.h"

#include <math.h>

/* Another processor's rounding changes an output's error by far less than this. */
static const double ERROR_SLACK = 1.01;

/* What an output keeps of its input. */
typedef struct {
    double error;
    uint64_t alpha, exif; /* digests; 0 for none */
} likeness;

static svdimg_status measure_picture(svdimg_context *context, const svdimg_image *source,
                                     const void *data, size_t size, likeness *found)
{
    SCOPED(svdimg_image_free) svdimg_image image = {0};
    svdimg_errors errors = {0};
    svdimg_status status = picture_decode(context, data, size, &image, NULL);
    if (status == SVDIMG_OK)
        status = svdimg_compare(context, source, &image, &errors, NULL);
    size_t alpha_bytes = image.alpha ? image.width * image.height * (size_t)image.depth / 8 : 0;
    const svdimg_bytes *exif = svdimg_metadata_find(&image.metadata, SVDIMG_META_EXIF);
    *found = (likeness){errors.frobenius, alpha_bytes ? digest_of(image.alpha, alpha_bytes) : 0,
                        exif ? digest_of(exif->data, exif->size) : 0};
    return status;
}

static svdimg_status measure_stack(svdimg_context *context, const svdimg_stack *source,
                                   const void *data, size_t size, likeness *found)
{
    SCOPED(svdimg_stack_free) svdimg_stack stack = {0};
    svdimg_stack_errors errors = {0};
    svdimg_status status = svdimg_is_container(data, size)
                               ? svdimg_decompress_stack(context, data, size, NULL, &stack)
                               : svdimg_read_stack(context, data, size, NULL, &stack, NULL);
    if (status == SVDIMG_OK)
        status = svdimg_compare_stacks(context, source, &stack, &errors);
    const svdimg_bytes *exif = svdimg_metadata_find(&stack.metadata, SVDIMG_META_EXIF);
    *found = (likeness){errors.unmatched ? INFINITY : errors.frobenius, 0,
                        exif ? digest_of(exif->data, exif->size) : 0};
    return status;
}

static svdimg_status measure(svdimg_context *context, const input_frames *source, const void *data,
                             size_t size, likeness *found)
{
    return source->stack.frames ? measure_stack(context, &source->stack, data, size, found)
                                : measure_picture(context, &source->image, data, size, found);
}

/* Whether nothing is lost by keeping the old output in place of the fresh one. */
static existing_verdict judge_pictures(svdimg_context *context, const cli_options *options,
                                       const batch_task *task, const input_file *old,
                                       const svdimg_bytes *fresh)
{
    input_file input;
    SCOPED(frames_free) input_frames source = {0};
    if (!input_read(context, options, task->input, old->kinds, &input) ||
        !frames_decode(context, options, &input, &source))
        return EXISTING_REFUSED;
    likeness wanted, kept = {0};
    svdimg_status status = measure(context, &source, fresh->data, fresh->size, &wanted);
    if (status == SVDIMG_OK)
        status = measure(context, &source, old->data, old->size, &kept);

    if (status == SVDIMG_BAD_ARGUMENT || status == SVDIMG_UNRECOGNISED)
        return EXISTING_UNKNOWN; /* another size, or no picture */
    if (!succeeded(context, old->path, status))
        return EXISTING_REFUSED;
    bool fits = kept.error <= ERROR_SLACK * wanted.error && kept.alpha == wanted.alpha &&
                (!wanted.exif || kept.exif == wanted.exif);
    return fits ? EXISTING_FITS : EXISTING_UNKNOWN;
}

existing_verdict existing_judge(svdimg_context *context, const cli_options *options,
                                const batch_task *task, uint64_t source, const svdimg_bytes *fresh)
{
    SCOPED(input_free) input_file old = {0};
    if (!input_read(context, options, task->output, INPUT_PICTURE | INPUT_CONTAINER, &old))
        return EXISTING_REFUSED;
    uint64_t digest = digest_of(old.data, old.size);
    stamp_finding stamp = stamp_read(task->output, source, digest);
    existing_verdict verdict = stamp == STAMP_SAME_SOURCE ? EXISTING_FITS : EXISTING_UNKNOWN;
    if (stamp == STAMP_ABSENT && fresh) {
        if (digest == digest_of(fresh->data, fresh->size))
            verdict = EXISTING_FITS;
        else if (path_is_file(task->input)) /* a pipe can't be read again */
            verdict = judge_pictures(context, options, task, &old, fresh);
        if (verdict == EXISTING_FITS)
            stamp_write(task->output, source, digest);
    }

    if (verdict != EXISTING_UNKNOWN || (stamp == STAMP_ABSENT && !fresh))
        return verdict;
    print_error(task->input, "%s exists, but %s; rename one, or replace it with -f", task->output,
                stamp == STAMP_OTHER_SOURCE
                    ? "was made from another file, or before this one changed"
                    : "holds another picture, or a coarser copy of this one");
    return EXISTING_REFUSED;
}
