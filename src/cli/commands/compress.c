#include "cli/batch/batch.h"
#include "cli/command.h"
#include "cli/commands/compress_stack.h"
#include "cli/files/frames.h"
#include "cli/files/paths.h"
#include "cli/print/message.h"

/* Below this, a container's own framing leaves no target that could help. */
enum { TINY_INPUT_BYTES = 400 };

static void advise_on_size(FILE *out, const file_job *job, const svdimg_compressed *made)
{
    const svdimg_info *info = &made->report.info;
    size_t input = job->input.size, aim = input - input / 4;
    fputs("  The output is larger than the input. ", out);
    if (input < TINY_INPUT_BYTES || info->alpha_bytes >= aim)
        fputs("The original is hard to beat: --skip-if-larger keeps to it.\n", out);
    else if (info->metadata_bytes >= aim / 2)
        fprintf(out, "Try --strip, with --size %zu.\n", aim);
    else if (info->layout == SVDIMG_LAYOUT_WHOLE)
        fprintf(out, "Try a lower rank, or --size %zu in the patch layout.\n", aim);
    else
        fprintf(out, "Try --size %zu%s.\n", aim,
                made->target == SVDIMG_TARGET_QUALITY ? ", or a lower --quality" : "");
}

/* The usual PSNR flatters a picture that uses under half of its levels. */
static void describe_range(reporter *out, const svdimg_compressed *made)
{
    json_numbers(out, "range", (double[]){made->range_low, made->range_high}, 2);
    json_number(out, "range_psnr", made->range_psnr);
    if (made->range_psnr < made->report.decoded.psnr - 6)
        fprintf(out->text, " (%s of the levels in use, %.0f to %.0f)",
                psnr_phrase(made->range_psnr).text, made->range_low, made->range_high);
}

static void report(const file_job *job, const svdimg_compressed *made)
{
    const svdimg_compress_report *told = &made->report;
    const svdimg_info *info = &told->info;
    reporter out = job_begin_report(job), *details = job->brief ? ONLY_JSON(&out) : &out;
    describe_shape(details, info);
    fputs("; ", details->text);
    describe_layout(&out, info);
    if (made->target == SVDIMG_TARGET_QUALITY)
        fprintf(out.text, ", quality %g", made->value);
    if (made->target == SVDIMG_TARGET_MAX_ERROR && !info->lossless)
        fprintf(out.text, ", every sample within %g", made->value);
    if (job->brief)
        fprintf(out.text, ", PSNR %s", psnr_phrase(told->decoded.psnr).text);
    fputs("\n  ", details->text);
    describe_errors(details, &told->decoded, info->channels);
    describe_range(&out, made);
    fputs(job->brief ? ", " : "", out.text);
    json_number(&out, "truncation_frobenius_error", told->truncation.frobenius);
    json_number(&out, "truncation_relative_error", told->truncation.relative);
    if (info->layout == SVDIMG_LAYOUT_WHOLE)
        fprintf(details->text, "\n  Frobenius error %.5g; truncation alone leaves %.5g, or %s",
                told->decoded.frobenius, told->truncation.frobenius,
                percent_phrase(told->truncation.relative).text);
    fputs("\n  ", details->text);
    describe_storage(details, info);
    fputs("\n  ", details->text);
    job_end_report(job, &out);
    if (job->output_bytes > job->input.size)
        advise_on_size(out.text, job, made);
}

static bool compress_file(file_job *job)
{
    SCOPED(frames_free) input_frames frames = {0};
    if (!frames_decode(job->context, job->options, &job->input, &frames))
        return false;
    if (frames.stack.frames)
        return compress_stack(job, &frames.stack);
    if (job->options->given[OPTION_STRIP])
        svdimg_metadata_strip(&frames.image.metadata);
    svdimg_compressed *made;
    svdimg_status status =
        svdimg_compress_with(job->context, &frames.image, job->options->library, &made);
    frames_free(&frames);
    bool done = succeeded(job->context, job->task->input, status) &&
                job_deliver_container(job, &made->file, made->report.notices);
    if (done)
        report(job, made);
    svdimg_compressed_free(made);
    return done;
}

static int check_target(const cli_options *options)
{
    static const option_id targets[] = {OPTION_RANK,     OPTION_ERROR,    OPTION_ENERGY,
                                        OPTION_PSNR,     OPTION_SIZE,     OPTION_QUALITY,
                                        OPTION_LOSSLESS, OPTION_MAX_ERROR};
    option_id given = OPTION_NONE;
    for (size_t i = 0; i < sizeof targets / sizeof *targets; i++) {
        if (!options->given[targets[i]])
            continue;
        if (given != OPTION_NONE)
            return usage_error("--%s and --%s are both targets; choose one", option_name(given),
                               option_name(targets[i]));
        given = targets[i];
    }
    if ((svdimg_layout)options->value[OPTION_LAYOUT] == SVDIMG_LAYOUT_PATCH &&
        (given == OPTION_RANK || given == OPTION_ENERGY))
        return usage_error("--%s is for the whole layout; with --layout patch, use --quality, "
                           "--psnr, --size or --error",
                           option_name(given));
    if (options->given[OPTION_LAYOUT] && (given == OPTION_LOSSLESS || given == OPTION_MAX_ERROR))
        return usage_error("--%s chooses its own layout; leave out --layout", option_name(given));
    return EXIT_DONE;
}

static int run(const cli_options *options)
{
    int status = check_target(options);
    if (status == EXIT_DONE && options->given[OPTION_STACK] &&
        (options->operand_count > 1 || path_is_folder(*options->operands)))
        return compress_as_stack(options);
    batch_command batch = {"compressing", INPUT_PICTURE, ".svdz", true, .run = compress_file};
    return status == EXIT_DONE ? batch_run(&batch, options) : status;
}

const cli_command compress_command = {
    .name = "compress",
    .summary = "store a picture's or a stack's truncated SVD in a .svdz file",
    .operands = "IMAGE...",
    .least = 1,
    .description =
        "Compresses PNG, JPEG, TIFF, NPY, PNM, BMP or GIF: photo.jpg becomes photo.svdz.\n"
        "Give at most one target. --rank, --error and --energy use the whole layout,\n"
        "where each channel is one matrix. --psnr, --size and --quality use the patch\n"
        "layout, which takes far fewer bytes. The default is --quality 75.\n"
        "--lossless keeps every sample, and so does a --size that leaves room for it.\n"
        "A TIFF or NPY file of several frames is a stack, with one SVD across them. With\n"
        "no target, every frame keeps 40 dB of its own range.\n",
    .examples = "  svdimg compress photo.jpg --rank 50\n"
                "  svdimg compress photo.jpg --error 10% -o coarse.svdz\n"
                "  svdimg compress cube.tif --psnr 60\n"
                "  svdimg compress --stack shots/ -o shots.svdz\n"
                "  svdimg compress -r Pictures -o Archive/ --skip-existing\n",
    .options =
        (const option_use[]){
            {OPTION_OUTPUT, NULL},
            {OPTION_RANK, "keep K layers for each channel, or eigenpictures"},
            {OPTION_ERROR, NULL},
            {OPTION_ENERGY, NULL},
            {OPTION_PSNR, NULL},
            {OPTION_SIZE, NULL},
            {OPTION_QUALITY, NULL},
            {OPTION_LOSSLESS, NULL},
            {OPTION_MAX_ERROR, NULL},
            {OPTION_LAYOUT, "whole or patch (default: by the target)"},
            {OPTION_STACK, NULL},
            {OPTION_FRAME_AXIS, NULL},
            {OPTION_GRAY, NULL},
            {OPTION_STRIP, NULL},
            {OPTION_RECURSIVE, NULL},
            {OPTION_SKIP_EXISTING, NULL},
            {OPTION_SKIP_IF_LARGER, NULL},
            {OPTION_COPY_REST, "copy other files, and pictures that would grow, to OUT"},
            {OPTION_NONE, NULL}},
    .run = run,
};
