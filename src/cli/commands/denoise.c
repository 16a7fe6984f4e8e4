#include "cli/batch/batch.h"
#include "cli/batch/picture_output.h"
#include "cli/command.h"
#include "cli/files/frames.h"
#include "cli/print/message.h"

#include <math.h>

typedef struct {
    svdimg_info shape;
    double noise, psnr;
} denoising;

static void report(const file_job *job, const svdimg_info *shape, double noise, double psnr)
{
    const cli_options *options = job->options;
    const char *layout = options->value[OPTION_LAYOUT] == SVDIMG_LAYOUT_WHOLE ? "whole" : "patch";
    reporter out = job_begin_report(job);
    describe_shape(ONLY_JSON(&out), shape);
    json_string(&out, "layout", layout);
    json_number(&out, "noise", noise);
    json_number(&out, "psnr", psnr);
    fprintf(out.text, "%s layout, noise of %.3g levels (%s), PSNR %s against the input%s", layout,
            noise, options->given[OPTION_NOISE] ? "given" : "estimated", psnr_phrase(psnr).text,
            job->brief ? ", " : "\n  ");
    picture_output_end_report(job, &out);
}

static bool denoise_picture(file_job *job, const svdimg_denoise_options *chosen,
                            svdimg_format format, input_frames *noisy, denoising *done)
{
    SCOPED(svdimg_image_free) svdimg_image clean = {0};
    svdimg_errors change = {0};
    done->shape = shape_of(&noisy->image);
    svdimg_status status =
        svdimg_denoise(job->context, &noisy->image, chosen, &clean, &done->noise);
    if (status == SVDIMG_OK)
        status = svdimg_compare(job->context, &noisy->image, &clean, &change, NULL);
    done->psnr = change.psnr;
    frames_free(noisy);
    return succeeded(job->context, job->task->input, status) &&
           picture_output_write(job->choices, job, format, &clean);
}

static bool denoise_matrix(file_job *job, const svdimg_denoise_options *chosen,
                           svdimg_format format, svdimg_stack *stack, denoising *done)
{
    if (stack->frames > 1)
        return FAILED(job->task->input,
                      "this is a stack of %zu frames; svdimg compress --rank K drops its noise, "
                      "and svdimg pca shows which K",
                      stack->frames);
    done->shape = (svdimg_info){.width = stack->width,
                                .height = stack->height,
                                .channels = stack->channels >= 3 ? 3 : 1,
                                .depth = 16};
    return succeeded(
               job->context, job->task->input,
               svdimg_denoise_frame(job->context, stack, 0, chosen, &done->noise, &done->psnr)) &&
           stack_output_write(job->choices, job, format, stack);
}

static bool denoise_file(file_job *job)
{
    const cli_options *options = job->options;
    svdimg_format format =
        picture_output_name(job->choices, job, input_format(job->context, &job->input));
    SCOPED(frames_free) input_frames noisy = {0};
    if (!job_check_output(job) || !frames_decode(job->context, options, &job->input, &noisy))
        return false;
    svdimg_denoise_options chosen = {(svdimg_layout)options->value[OPTION_LAYOUT],
                                     options->given[OPTION_NOISE], options->value[OPTION_NOISE]};
    denoising done;
    if (!(noisy.stack.frames ? denoise_matrix(job, &chosen, format, &noisy.stack, &done)
                             : denoise_picture(job, &chosen, format, &noisy, &done)))
        return false;
    if (!chosen.noise_known && isinf(done.psnr))
        print_notice(job->task->input,
                     "no noise was found, so the picture is unchanged; phones and JPEG hide theirs "
                     "by smoothing it, so try --noise 3 to 6");
    report(job, &done.shape, done.noise, done.psnr);
    return true;
}

static int run(const cli_options *options)
{
    picture_output output;
    int status = picture_output_choose(options, "denoised", &output);
    batch_command batch = {"denoising", INPUT_PICTURE,       output.ending.text,  true,
                           &output,     .run = denoise_file, .names_output = true};
    return status == EXIT_DONE ? batch_run(&batch, options) : status;
}

const cli_command denoise_command = {
    .name = "denoise",
    .summary = "filter out noise by dropping the layers that it explains",
    .operands = "IMAGE...",
    .least = 1,
    .description = "Removes noise by truncation: photo.jpg becomes photo.denoised.png. The noise\n"
                   "level is estimated from the spectrum, unless it is given. TIFF and NPY\n"
                   "keep their format and their type of number.\n",
    .examples = "  svdimg denoise night.jpg\n"
                "  svdimg denoise scan.png --noise 12 -o clean.png\n",
    .options = (const option_use[]){{OPTION_OUTPUT, NULL},
                                    {OPTION_NOISE, NULL},
                                    {OPTION_LAYOUT, "patch (the default), or whole"},
                                    {OPTION_FORMAT, NULL},
                                    {OPTION_QUALITY, JPEG_QUALITY_HELP},
                                    {OPTION_STRIP, NULL},
                                    {OPTION_RECURSIVE, NULL},
                                    {OPTION_SKIP_EXISTING, NULL},
                                    {OPTION_NONE, NULL}},
    .run = run,
};
