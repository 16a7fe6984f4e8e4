#include "cli/print/stack_report.h"

#include "cli/print/text.h"

#include <limits.h>
#include <math.h>

static const struct {
    const char *name;
    size_t bits;
} TYPES[] = {{"uint8", 8},  {"int8", 8},     {"uint16", 16},
             {"int16", 16}, {"float32", 32}, {"float64", 64}};

static size_t colours(const svdimg_stack *stack)
{
    return stack->channels >= 3 ? 3 : 1;
}

void describe_stack(reporter *out, const svdimg_stack *stack)
{
    bool alpha = stack->channels % 2 == 0, alone = stack->arrangement == SVDIMG_FRAME_ALONE;
    const char *axis = stack->arrangement == SVDIMG_FRAMES_LAST ? "last" : "first";
    json_integer(out, "frames", stack->frames);
    json_integer(out, "width", stack->width);
    json_integer(out, "height", stack->height);
    json_integer(out, "channels", colours(stack));
    json_integer(out, "depth", TYPES[stack->type].bits);
    json_bool(out, "alpha", alpha);
    json_string(out, "type", TYPES[stack->type].name);
    json_string(out, "frame_axis", alone ? NULL : axis);
    json_number(out, "no_data", stack->has_missing ? stack->missing : NAN);
    fprintf(out->text, "%s of %zu x %zu", count_phrase(stack->frames, "frame").text, stack->width,
            stack->height);
    if (!alone && svdimg_source_format(&stack->metadata, SVDIMG_TIFF) == SVDIMG_NPY)
        fprintf(out->text, " along the %s axis", axis);
    fprintf(out->text, ", %s%s, %s", colours(stack) == 1 ? "grey" : "colour",
            alpha ? " with alpha" : "", TYPES[stack->type].name);
    if (stack->has_missing)
        fprintf(out->text, ", no data at %g", stack->missing);
}

static void describe_worst(reporter *out, const svdimg_stack *stack,
                           const svdimg_stack_errors *errors)
{
    const svdimg_bytes *stored =
        stack->frame_metadata
            ? svdimg_metadata_find(&stack->frame_metadata[errors->worst_frame], SVDIMG_META_NAME)
            : NULL;
    char name[NAME_MAX + 1] = "";
    if (stored && stored->size)
        snprintf(name, sizeof name, "%.*s", (int)stored->size, (const char *)stored->data);
    json_integer(out, "worst_frame", errors->worst_frame + 1);
    json_string(out, "worst_frame_name", *name ? name : NULL);
    json_number(out, "worst_frame_psnr", errors->worst_psnr);
    if (errors->largest == 0) {
        fputs("every sample is exact", out->text);
        return;
    }
    fprintf(out->text, "worst is frame %zu%s", errors->worst_frame + 1, *name ? " (" : "");
    print_text(out->text, name);
    fprintf(out->text, "%s, at %s of its own range", *name ? ")" : "",
            psnr_phrase(errors->worst_psnr).text);
}

void describe_stack_errors(reporter *out, const svdimg_stack *stack,
                           const svdimg_stack_errors *errors, const char *between)
{
    json_number(out, "frobenius_error", errors->frobenius);
    json_number(out, "relative_error", errors->relative);
    json_number(out, "psnr", errors->psnr);
    json_number(out, "max_error", errors->largest);
    fprintf(out->text, "PSNR %s, relative error %s, largest error %.5g%s",
            psnr_phrase(errors->psnr).text, percent_phrase(errors->relative).text, errors->largest,
            between);
    describe_worst(out, stack, errors);
}

void describe_stack_storage(reporter *out, const svdimg_stack *stack, const svdimg_info *info)
{
    size_t samples = stack->frames * colours(stack) * stack->width * stack->height;
    double bits = 8.0 * (double)info->bytes / (double)samples;
    fprintf(out->text, bits < 100 ? "%.3g bits a sample" : "%.0f bits a sample", bits);
    if (info->rank)
        fprintf(out->text, "; storage ratio k(n+pixels+1)/(n pixels) %s",
                percent_phrase(info->storage_ratio).text);
}
