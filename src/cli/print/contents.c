#include "cli/print/contents.h"

#include "cli/print/describe.h"
#include "cli/print/stack_report.h"
#include "cli/print/text.h"

static const struct {
    svdimg_metadata_kind kind;
    const char *key, *name;
} metadata_kinds[] = {
    {SVDIMG_META_ICC, "icc", "ICC profile"},
    {SVDIMG_META_GAMMA, "gamma", "gamma"},
    {SVDIMG_META_CHROMATICITIES, "chromaticities", "chromaticities"},
    {SVDIMG_META_SRGB, "srgb", "sRGB"},
    {SVDIMG_META_CICP, "cicp", "cICP"},
    {SVDIMG_META_DENSITY, "density", "pixel density"},
    {SVDIMG_META_EXIF, "exif", "EXIF"},
    {SVDIMG_META_XMP, "xmp", "XMP"},
    {SVDIMG_META_IPTC, "iptc", "IPTC"},
    {SVDIMG_META_TEXT, "text", "text"},
    {SVDIMG_META_NAME, "names", "file names"},
};
enum { KIND_COUNT = sizeof metadata_kinds / sizeof *metadata_kinds };

static void describe_part(reporter *out, const char *key, const char *name, size_t bytes)
{
    json_integer(out, key, bytes);
    if (bytes)
        fprintf(out->text, ", %s %s", name, bytes_phrase((double)bytes).text);
}

bool stack_has_location(const svdimg_stack *stack)
{
    bool located = svdimg_metadata_has_location(&stack->metadata);
    for (size_t frame = 0; stack->frame_metadata && frame < stack->frames; frame++)
        located = located || svdimg_metadata_has_location(&stack->frame_metadata[frame]);
    return located;
}

static bool holds_kind(const svdimg_stack *stack, svdimg_metadata_kind kind)
{
    bool found = svdimg_metadata_find(&stack->metadata, kind);
    for (size_t frame = 0; stack->frame_metadata && frame < stack->frames; frame++)
        found = found || svdimg_metadata_find(&stack->frame_metadata[frame], kind);
    return found;
}

static void describe_metadata(reporter *out, const svdimg_stack *stack)
{
    size_t count = 0;
    json_open(out, "metadata", '[');
    for (size_t i = 0; i < KIND_COUNT; i++) {
        if (!holds_kind(stack, metadata_kinds[i].kind))
            continue;
        json_string(out, NULL, metadata_kinds[i].key);
        fprintf(out->text, "%s%s", count++ ? ", " : "\n  metadata: ", metadata_kinds[i].name);
    }
    json_close(out, ']');
    bool located = stack_has_location(stack);
    json_bool(out, "location", located);
    fputs(!count ? "\n  no metadata" : located ? "; holds a location" : "; no location", out->text);
}

void describe_contents(reporter *out, const svdimg_info *info, const svdimg_stack *stack)
{
    json_integer(out, "version", (size_t)info->version);
    if (stack->frames)
        describe_stack(out, stack);
    else
        describe_shape(out, info);
    fputs("; ", out->text);
    describe_layout(out, info);
    fputs("\n  ", out->text);
    if (stack->frames)
        describe_stack_storage(out, stack, info);
    else
        describe_storage(out, info);
    json_integer(out, "bytes", info->bytes);
    fprintf(out->text, "\n  %s in all", bytes_phrase((double)info->bytes).text);
    describe_part(out, "factor_bytes", "factors", info->factor_bytes);
    describe_part(out, "residual_bytes", info->factor_bytes ? "residual" : "samples",
                  info->residual_bytes);
    describe_part(out, "alpha_bytes", "alpha", info->alpha_bytes);
    describe_part(out, "metadata_bytes", "metadata", info->metadata_bytes);
    describe_part(out, "framing_bytes", "framing", info->framing_bytes);
    describe_metadata(out, stack);
    fprintf(out->text, "\n  format %d; every checksum holds\n", info->version);
}
