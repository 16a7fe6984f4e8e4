#include "cli/print/describe.h"

const char *layout_name(svdimg_layout layout)
{
    return layout == SVDIMG_LAYOUT_WHOLE ? "whole" : "patch";
}

svdimg_info shape_of(const svdimg_image *image)
{
    return (svdimg_info){.width = image->width,
                         .height = image->height,
                         .channels = image->channels,
                         .depth = image->depth,
                         .alpha = image->alpha != NULL};
}

void print_shape(FILE *stream, const svdimg_info *info)
{
    fprintf(stream, "%zu x %zu, %s%s, %d bits", info->width, info->height,
            info->channels == 1 ? "grey" : "colour", info->alpha ? " with alpha" : "", info->depth);
}

/* In the patch layout one busy corner sets a plane's rank, and the bytes are saved by the zeros
 * within it. So its ranks and storage ratio would mislead a reader, and only JSON has them. */
void print_layout(FILE *stream, const svdimg_info *info)
{
    const size_t *ranks = info->ranks;
    fprintf(stream, "%s layout", layout_name(info->layout));
    if (info->layout == SVDIMG_LAYOUT_PATCH)
        fprintf(stream, " (%zu x %zu)", info->patch_size, info->patch_size);
    else if (info->channels == 1 || (ranks[0] == ranks[1] && ranks[0] == ranks[2]))
        fprintf(stream, ", rank %zu", info->rank);
    else
        fprintf(stream, ", ranks %zu/%zu/%zu", ranks[0], ranks[1], ranks[2]);
    if (info->lossless)
        fputs(", lossless", stream);
}

void print_storage(FILE *stream, const svdimg_info *info)
{
    double bits = 8.0 * (double)info->bytes / (double)(info->width * info->height);
    fprintf(stream, bits < 100 ? "%.3g bits a pixel" : "%.0f bits a pixel", bits);
    if (info->layout == SVDIMG_LAYOUT_WHOLE)
        fprintf(stream, "; storage ratio k(m+n+1)/mn %s", percent_phrase(info->storage_ratio).text);
}

void print_errors(FILE *stream, const svdimg_errors *errors, int channels)
{
    fprintf(stream, "PSNR %s, relative error %s", psnr_phrase(errors->psnr).text,
            percent_phrase(errors->relative).text);
    if (channels == 3)
        fprintf(stream, " (R %s, G %s, B %s)", percent_phrase(errors->channels[0]).text,
                percent_phrase(errors->channels[1]).text, percent_phrase(errors->channels[2]).text);
}

void print_sizes(FILE *stream, size_t output_bytes, size_t input_bytes)
{
    double ratio = (double)output_bytes / (double)input_bytes;
    fprintf(stream, "%s, ", bytes_phrase((double)output_bytes).text);
    if (ratio > 1)
        fprintf(stream, "larger: %.2f times", ratio);
    else
        fprintf(stream, "%s of", percent_phrase(ratio).text);
    fprintf(stream, " the input's %s", bytes_phrase((double)input_bytes).text);
}

void json_shape(json_writer *json, const svdimg_info *info)
{
    json_integer(json, "width", info->width);
    json_integer(json, "height", info->height);
    json_integer(json, "channels", (size_t)info->channels);
    json_integer(json, "depth", (size_t)info->depth);
    json_bool(json, "alpha", info->alpha);
}

void json_layout(json_writer *json, const svdimg_info *info)
{
    json_string(json, "layout", layout_name(info->layout));
    if (info->patch_size)
        json_integer(json, "patch_size", info->patch_size);
    json_integer(json, "rank", info->rank);
    json_integers(json, "ranks", info->ranks, (size_t)info->channels);
    json_number(json, "storage_ratio", info->storage_ratio);
    json_bool(json, "lossless", info->lossless);
}

void json_errors(json_writer *json, const svdimg_errors *errors, int channels)
{
    json_number(json, "frobenius_error", errors->frobenius);
    json_number(json, "relative_error", errors->relative);
    json_numbers(json, "channel_errors", errors->channels, (size_t)channels);
    json_number(json, "psnr", errors->psnr);
}

void json_sizes(json_writer *json, size_t output_bytes, size_t input_bytes)
{
    json_integer(json, "bytes", output_bytes);
    json_integer(json, "input_bytes", input_bytes);
}
