#include "cli/batch/batch.h"
#include "cli/batch/frame_files.h"
#include "cli/command.h"
#include "cli/files/frames.h"
#include "cli/print/message.h"
#include "cli/print/stack_report.h"
#include "cli/values.h"

#include <stdlib.h>

static void report_fit(reporter *out, const svdimg_info *info, size_t fit)
{
    size_t width = info->width, height = info->height;
    svdimg_fit_size(fit, &width, &height);
    json_integer(out, "output_width", width);
    json_integer(out, "output_height", height);
    fprintf(out->text, "at %zu x %zu; ", width, height);
}

/* The stack is NULL for a picture, and the format for a folder of frames. */
static void report(const file_job *job, const svdimg_info *info, const svdimg_stack *stack,
                   const svdimg_format *format)
{
    const cli_options *options = job->options;
    size_t asked = (size_t)options->value[OPTION_RANK];
    size_t rank = asked && asked < info->rank ? asked : info->rank;
    reporter out = job_begin_report(job);
    if (stack && options->given[OPTION_FRAME]) {
        json_integer(&out, "frame", (size_t)options->value[OPTION_FRAME]);
        fprintf(out.text, "frame %.0f of ", options->value[OPTION_FRAME]);
    }
    if (stack)
        describe_stack(&out, stack);
    else
        describe_shape(&out, info);
    json_string(&out, "layout", layout_name(info->layout));
    json_integer(&out, "rank", rank);
    json_string(&out, "format", format ? value_name(&format_type, (int)*format) : "folder");
    fputs("; ", out.text);
    if (rank < info->rank)
        fprintf(out.text, "%s layout, rank %zu of %zu", layout_name(info->layout), rank,
                info->rank);
    else
        describe_layout(ONLY_TEXT(&out), info);
    fputs("; ", out.text);
    if (options->given[OPTION_FIT])
        report_fit(&out, info, (size_t)options->value[OPTION_FIT]);
    picture_output_end_report(job, &out);
}

static bool write_picture(file_job *job, const svdimg_info *info, const svdimg_stack *stack,
                          svdimg_format source)
{
    input_file *input = &job->input;
    svdimg_format format = picture_output_name(
        job->choices, job, job->options->given[OPTION_FIT] ? SVDIMG_PNG : source);
    if (!job_check_output(job))
        return false;
    SCOPED(svdimg_image_free) svdimg_image image = {0};
    svdimg_status status = svdimg_decompress_with(job->context, input->data, input->size,
                                                  job->options->library, &image);
    input_free(input);
    if (!succeeded(job->context, input->path, status) ||
        !picture_output_write(job->choices, job, format, &image))
        return false;
    report(job, info, stack, &format);
    return true;
}

static bool decode_stack(file_job *job, svdimg_stack *stack)
{
    input_file *input = &job->input;
    svdimg_status status = svdimg_decompress_stack(job->context, input->data, input->size,
                                                   job->options->library, stack);
    input_free(input);
    return succeeded(job->context, input->path, status);
}

/* Whether the folder that -o names is for this input alone. */
static bool has_own_folder(const file_job *job)
{
    return !job->brief && plan_has_output_folder(job->options);
}

static bool write_folder(file_job *job, const svdimg_info *info, const svdimg_stack *described)
{
    const picture_output *output = job->choices;
    job_set_ending(job, phrase_of(".%s/", output->mark).text);
    if (has_own_folder(job)) {
        free(job->task->output);
        *job->task =
            (batch_task){TASK_INPUT, job->task->input, new_text("%s", job->options->output),
                         job->task->copy, .folder_levels = 0};
    }
    SCOPED(svdimg_stack_free) svdimg_stack stack = {0};
    if (!frame_files_check(output, job, described) || !decode_stack(job, &stack))
        return false;
    if (job->options->given[OPTION_STRIP])
        stack_strip(&stack);
    if (!frame_files_write(output, job, &stack))
        return false;
    report(job, info, described, NULL);
    return true;
}

/* The bands of one page share its tags, which are stored with the first of them. */
static void inherit_metadata(svdimg_stack *described, size_t frame, svdimg_stack *alone)
{
    while (frame && !described->frame_metadata[frame].count)
        frame--;
    if (!alone->frame_metadata->count)
        *alone->frame_metadata = TAKE(described->frame_metadata[frame]);
}

static bool write_stack(file_job *job, const svdimg_info *info, svdimg_stack *described)
{
    const picture_output *output = job->choices;
    size_t frame = (size_t)job->options->value[OPTION_FRAME];
    bool named = stack_has_names(described), many = described->frames > 1 && !frame;
    bool holds_many =
        !output->is_chosen || output->format == SVDIMG_TIFF || output->format == SVDIMG_NPY;
    if (job->task->stem_length && !frame &&
        (named || (many && (!holds_many || has_own_folder(job)))))
        return write_folder(job, info, described);
    if (many && !holds_many)
        return FAILED(
            job->task->input,
            "it holds %zu frames; write a .tif, a .npy or a folder/, or choose one with --frame",
            described->frames);
    svdimg_format format = picture_output_name(
        output, job, many && named ? SVDIMG_TIFF : frame_format(described, frame ? frame - 1 : 0));
    SCOPED(svdimg_stack_free) svdimg_stack stack = {0};
    if (!job_check_output(job) || !decode_stack(job, &stack))
        return false;
    if (frame)
        inherit_metadata(described, frame - 1, &stack);
    if (!stack_output_write(output, job, format, &stack))
        return false;
    report(job, info, described, &format);
    return true;
}

static bool decompress_file(file_job *job)
{
    const input_file *input = &job->input;
    svdimg_info info;
    SCOPED(svdimg_stack_free) svdimg_stack described = {.frames = 1};
    if (!job_inspect(job, &info, &described.metadata) || !job_inspect_stack(job, &info, &described))
        return false;
    size_t frame = (size_t)job->options->value[OPTION_FRAME];
    if (frame > described.frames)
        return FAILED(input->path, "it holds only %s",
                      count_phrase(described.frames, "frame").text);
    if (info.layout != SVDIMG_LAYOUT_STACK)
        return write_picture(job, &info, NULL,
                             svdimg_source_format(&described.metadata, SVDIMG_PNG));
    if (!job->options->given[OPTION_FIT])
        return write_stack(job, &info, &described);
    if (!frame && described.frames > 1)
        print_notice(input->path, "--fit shows the first frame; --frame chooses another");
    return write_picture(job, &info, &described, SVDIMG_PNG);
}

static int run(const cli_options *options)
{
    picture_output output;
    int status = picture_output_choose(options, "decoded", &output);
    batch_command batch = {"decoding", INPUT_CONTAINER,        output.ending.text,  false,
                           &output,    .run = decompress_file, .names_output = true};
    return status == EXIT_DONE ? batch_run(&batch, options) : status;
}

const cli_command decompress_command = {
    .name = "decompress",
    .summary = "decode a .svdz file to a picture, an array or a folder",
    .operands = "FILE...",
    .least = 1,
    .description =
        "Decodes .svdz files: photo.svdz becomes photo.decoded.png. PNG keeps the\n"
        "depth, the transparency and the metadata. --fit makes a preview, with\n"
        "no EXIF, XMP, IPTC or text.\n"
        "What came from TIFF or NPY goes back to it. In a folder, each frame of a stack\n"
        "gets a file, under its own name if it had one.\n",
    .examples = "  svdimg decompress photo.svdz\n"
                "  svdimg decompress photo.svdz --fit 256 -o preview.jpg\n"
                "  svdimg decompress photo.svdz --rank 10 -o coarse.png\n"
                "  svdimg decompress cube.svdz -o cube.npy\n"
                "  svdimg decompress shots.svdz -o restored/\n"
                "  svdimg decompress cube.svdz --frame 7 -o 7.png\n",
    .options = (const option_use[]){{OPTION_OUTPUT, NULL},
                                    {OPTION_RANK, "use the first K layers, or eigenpictures"},
                                    {OPTION_FRAME, NULL},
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
