#include "cli/batch/batch.h"
#include "cli/batch/picture_output.h"
#include "cli/command.h"
#include "cli/print/message.h"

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

static bool denoise_file(file_job *job)
{
    const cli_options *options = job->options;
    svdimg_image noisy, clean;
    if (!input_decode(job->context, options, &job->input, &noisy))
        return false;
    svdimg_denoise_options chosen = {(svdimg_layout)options->value[OPTION_LAYOUT],
                                     options->given[OPTION_NOISE], options->value[OPTION_NOISE]};
    svdimg_info shape = shape_of(&noisy);
    svdimg_errors change = {0};
    double noise;
    svdimg_status status = svdimg_denoise(job->context, &noisy, &chosen, &clean, &noise);
    if (status == SVDIMG_OK)
        status = svdimg_compare(job->context, &noisy, &clean, &change, NULL);
    svdimg_image_free(&noisy);
    bool done = succeeded(job->context, job->task->input, status) &&
                picture_output_write(job->choices, job, &clean);
    svdimg_image_free(&clean);
    if (!done)
        return false;
    if (!chosen.noise_known && change.frobenius == 0)
        print_notice(job->task->input,
                     "no noise was found, so the picture is unchanged; phones and JPEG hide theirs "
                     "by smoothing it, so try --noise 3 to 6");
    report(job, &shape, noise, change.psnr);
    return true;
}

static int run(const cli_options *options)
{
    picture_output output;
    int status = picture_output_choose(options, "denoised", &output);
    batch_command batch = {"denoising", INPUT_PICTURE, output.ending.text,
                           true,        &output,       .run = denoise_file};
    return status == EXIT_DONE ? batch_run(&batch, options) : status;
}

const cli_command denoise_command = {
    .name = "denoise",
    .summary = "filter out noise by dropping the layers that it explains",
    .operands = "IMAGE...",
    .least = 1,
    .description = "Removes noise by truncation: photo.jpg becomes photo.denoised.png. The noise\n"
                   "level is estimated from the spectrum, unless it is given.\n",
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
