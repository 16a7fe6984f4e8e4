#include "cli/batch/batch.h"
#include "cli/command.h"
#include "cli/print/describe.h"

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
};
enum { KIND_COUNT = sizeof metadata_kinds / sizeof *metadata_kinds };

static void report_json(const file_job *job, const svdimg_info *info,
                        const svdimg_metadata *metadata)
{
    json_writer json = job_begin_json(job);
    json_integer(&json, "version", (size_t)info->version);
    json_shape(&json, info);
    json_layout(&json, info);
    json_integer(&json, "bytes", info->bytes);
    json_integer(&json, "factor_bytes", info->factor_bytes);
    json_integer(&json, "residual_bytes", info->residual_bytes);
    json_integer(&json, "alpha_bytes", info->alpha_bytes);
    json_integer(&json, "metadata_bytes", info->metadata_bytes);
    json_integer(&json, "framing_bytes", info->framing_bytes);
    json_open_list(&json, "metadata");
    for (size_t i = 0; i < KIND_COUNT; i++)
        if (svdimg_metadata_find(metadata, metadata_kinds[i].kind))
            json_string(&json, NULL, metadata_kinds[i].key);
    json_close_list(&json);
    json_bool(&json, "location", svdimg_metadata_has_location(metadata));
    json_end(&json);
}

static void print_part(FILE *out, const char *name, size_t bytes)
{
    if (bytes)
        fprintf(out, ", %s %s", name, bytes_phrase((double)bytes).text);
}

static void print_metadata(FILE *out, const svdimg_metadata *metadata)
{
    size_t count = 0;
    for (size_t i = 0; i < KIND_COUNT; i++)
        if (svdimg_metadata_find(metadata, metadata_kinds[i].kind))
            fprintf(out, "%s%s", count++ ? ", " : "metadata: ", metadata_kinds[i].name);
    if (!count)
        fputs("no metadata", out);
    else
        fputs(svdimg_metadata_has_location(metadata) ? "; holds a location" : "; no location", out);
}

static void report_text(const file_job *job, const svdimg_info *info,
                        const svdimg_metadata *metadata)
{
    FILE *out = job->report;
    job_begin_text(job);
    print_shape(out, info);
    fputs("; ", out);
    print_layout(out, info);
    fputs("\n  ", out);
    print_storage(out, info);
    fprintf(out, "\n  %s in all", bytes_phrase((double)info->bytes).text);
    print_part(out, "factors", info->factor_bytes);
    print_part(out, "residual", info->residual_bytes);
    print_part(out, "alpha", info->alpha_bytes);
    print_part(out, "metadata", info->metadata_bytes);
    print_part(out, "framing", info->framing_bytes);
    fputs("\n  ", out);
    print_metadata(out, metadata);
    fprintf(out, "\n  format %d; every checksum holds\n", info->version);
}

static bool describe_file(file_job *job)
{
    svdimg_info info;
    svdimg_metadata metadata = {0};
    if (!job_inspect(job, &info, &metadata))
        return false;
    job->brief = false;
    (job->options->given[OPTION_JSON] ? report_json : report_text)(job, &info, &metadata);
    svdimg_metadata_free(&metadata);
    return true;
}

static int run(const cli_options *options)
{
    batch_command batch = {"checking", INPUT_CONTAINER, NULL, false, NULL, describe_file};
    return batch_run(&batch, options);
}

const cli_command info_command = {
    .name = "info",
    .summary = "check a .svdz file, and say what it holds",
    .operands = "FILE...",
    .least = 1,
    .description = "Verifies the checksums of .svdz files, and shows each one's picture size,\n"
                   "layout and ranks, the bytes of its parts, and its metadata.\n",
    .examples = "  svdimg info photo.svdz\n"
                "  svdimg info -q -r Archive      names only the damaged files\n",
    .options = (const option_use[]){{OPTION_RECURSIVE, "walk folders"},
                                    {OPTION_MAX_WORK, NULL},
                                    {OPTION_NONE, NULL}},
    .run = run,
};
