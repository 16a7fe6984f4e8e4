#include "cli/print/describe.h"

#include "cli/values.h"

svdimg_info shape_of(const svdimg_image *image)
{
    return (svdimg_info){.width = image->width,
                         .height = image->height,
                         .channels = image->channels,
                         .depth = image->depth,
                         .alpha = image->alpha != NULL};
}

void describe_shape(reporter *out, const svdimg_info *info)
{
    json_integer(out, "width", info->width);
    json_integer(out, "height", info->height);
    json_integer(out, "channels", (size_t)info->channels);
    json_integer(out, "depth", (size_t)info->depth);
    json_bool(out, "alpha", info->alpha);
    fprintf(out->text, "%zu x %zu, %s%s, %d bits", info->width, info->height,
            info->channels == 1 ? "grey" : "colour", info->alpha ? " with alpha" : "", info->depth);
}

const char *layout_name(svdimg_layout layout)
{
    return layout == SVDIMG_LAYOUT_EXACT   ? "exact"
           : layout == SVDIMG_LAYOUT_STACK ? "stack"
                                           : value_name(&layout_type, (int)layout);
}

/* In the patch layout one busy corner sets a plane's rank, and the bytes are saved by the zeros
 * within it. So its ranks and storage ratio would mislead a reader, and only JSON has them. */
void describe_layout(reporter *out, const svdimg_info *info)
{
    const size_t *ranks = info->ranks;
    bool exact = info->layout == SVDIMG_LAYOUT_EXACT;
    const char *name = layout_name(info->layout);
    json_string(out, "layout", name);
    fprintf(out->text, "%s layout", name);
    if (info->patch_size)
        json_integer(out, "patch_size", info->patch_size);
    if (info->layout == SVDIMG_LAYOUT_STACK) {
        if (info->rank || !info->lossless)
            fprintf(out->text, ", rank %zu", info->rank);
    } else if (info->patch_size) {
        fprintf(out->text, " (%zu x %zu)", info->patch_size, info->patch_size);
    } else if (!exact && (info->channels == 1 || (ranks[0] == ranks[1] && ranks[0] == ranks[2]))) {
        fprintf(out->text, ", rank %zu", info->rank);
    } else if (!exact) {
        fprintf(out->text, ", ranks %zu/%zu/%zu", ranks[0], ranks[1], ranks[2]);
    }
    json_integer(out, "rank", info->rank);
    if (info->layout != SVDIMG_LAYOUT_STACK)
        json_integers(out, "ranks", ranks, (size_t)info->channels);
    json_number(out, "storage_ratio", info->storage_ratio);
    json_bool(out, "lossless", info->lossless);
    fputs(info->lossless ? ", lossless" : "", out->text);
}

void describe_storage(reporter *out, const svdimg_info *info)
{
    double bits = 8.0 * (double)info->bytes / (double)(info->width * info->height);
    fprintf(out->text, bits < 100 ? "%.3g bits a pixel" : "%.0f bits a pixel", bits);
    if (info->layout == SVDIMG_LAYOUT_WHOLE)
        fprintf(out->text, "; storage ratio k(m+n+1)/mn %s",
                percent_phrase(info->storage_ratio).text);
}

void describe_errors(reporter *out, const svdimg_errors *errors, int channels)
{
    json_number(out, "frobenius_error", errors->frobenius);
    json_number(out, "relative_error", errors->relative);
    json_numbers(out, "channel_errors", errors->channels, (size_t)channels);
    json_number(out, "psnr", errors->psnr);
    fprintf(out->text, "PSNR %s, relative error %s", psnr_phrase(errors->psnr).text,
            percent_phrase(errors->relative).text);
    if (channels == 3)
        fprintf(out->text, " (R %s, G %s, B %s)", percent_phrase(errors->channels[0]).text,
                percent_phrase(errors->channels[1]).text, percent_phrase(errors->channels[2]).text);
}

void describe_sizes(reporter *out, size_t output_bytes, size_t input_bytes)
{
    json_integer(out, "bytes", output_bytes);
    json_integer(out, "input_bytes", input_bytes);
    double ratio = (double)output_bytes / (double)input_bytes;
    fprintf(out->text, "%s, ", bytes_phrase((double)output_bytes).text);
    if (ratio > 1)
        fprintf(out->text, "larger: %.2f times", ratio);
    else
        fprintf(out->text, "%s of", percent_phrase(ratio).text);
    fprintf(out->text, " the input's %s", bytes_phrase((double)input_bytes).text);
}
