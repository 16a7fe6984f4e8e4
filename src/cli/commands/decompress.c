#include "cli/batch/batch.h"
#include "cli/batch/picture_output.h"
#include "cli/command.h"
#include "cli/print/message.h"
#include "cli/values.h"

static void report_fit(reporter *out, const svdimg_info *info, size_t fit)
{
    size_t width = info->width, height = info->height;
    svdimg_fit_size(fit, &width, &height);
    json_integer(out, "output_width", width);
    json_integer(out, "output_height", height);
    fprintf(out->text, "at %zu x %zu; ", width, height);
}

static void report(const file_job *job, const svdimg_info *info)
{
    const picture_output *output = job->choices;
    size_t asked = (size_t)job->options->value[OPTION_RANK];
    size_t rank = asked && asked < info->rank ? asked : info->rank;
    reporter out = job_begin_report(job);
    describe_shape(&out, info);
    json_string(&out, "layout", value_name(&layout_type, (int)info->layout));
    json_integer(&out, "rank", rank);
    json_string(&out, "format", value_name(&format_type, (int)output->format));
    fputs("; ", out.text);
    if (rank < info->rank)
        fprintf(out.text, "whole layout, rank %zu of %zu", rank, info->rank);
    else
        describe_layout(ONLY_TEXT(&out), info);
    fputs("; ", out.text);
    if (job->options->given[OPTION_FIT])
        report_fit(&out, info, (size_t)job->options->value[OPTION_FIT]);
    picture_output_end_report(job, &out);
}

static bool decompress_file(file_job *job)
{
    input_file *input = &job->input;
    svdimg_info info;
    if (!job_inspect(job, &info, NULL))
        return false;
    svdimg_image image;
    svdimg_status status = svdimg_decompress_with(job->context, input->data, input->size,
                                                  job->options->library, &image);
    input_free(input);
    bool done = succeeded(job->context, input->path, status) &&
                picture_output_write(job->choices, job, &image);
    svdimg_image_free(&image);
    if (done)
        report(job, &info);
    return done;
}

static int run(const cli_options *options)
{
    picture_output output;
    int status = picture_output_choose(options, "decoded", &output);
    batch_command batch = {"decoding", INPUT_CONTAINER, output.ending.text,
                           false,      &output,         .run = decompress_file};
    return status == EXIT_DONE ? batch_run(&batch, options) : status;
}

const cli_command decompress_command = {
    .name = "decompress",
    .summary = "decode a .svdz file to PNG, JPEG, PNM or BMP",
    .operands = "FILE...",
    .least = 1,
    .description = "Decodes .svdz files: photo.svdz becomes photo.decoded.png. PNG keeps the\n"
                   "depth, the transparency and the metadata. --fit makes a preview, with\n"
                   "no EXIF, XMP, IPTC or text.\n",
    .examples = "  svdimg decompress photo.svdz\n"
                "  svdimg decompress photo.svdz --fit 256 -o preview.jpg\n"
                "  svdimg decompress photo.svdz --rank 10 -o coarse.png\n",
    .options = (const option_use[]){{OPTION_OUTPUT, NULL},
                                    {OPTION_RANK, "use the first K layers of a whole-layout file"},
                                    {OPTION_FIT, NULL},
                                    {OPTION_FORMAT, NULL},
                                    {OPTION_QUALITY, JPEG_QUALITY_HELP},
                                    {OPTION_STRIP, NULL},
                                    {OPTION_RECURSIVE, NULL},
                                    {OPTION_SKIP_EXISTING, NULL},
                                    {OPTION_COPY_REST, NULL},
                                    {OPTION_MAX_WORK, NULL},
                                    {OPTION_NONE, NULL}},
    .run = run,
};
