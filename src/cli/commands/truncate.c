#include "cli/batch/batch.h"
#include "cli/command.h"
#include "cli/print/message.h"

static void report(const file_job *job, const svdimg_info *info, size_t rank_before)
{
    reporter out = job_begin_report(job);
    describe_shape(ONLY_JSON(&out), info);
    describe_layout(&out, info);
    json_integer(&out, "input_rank", rank_before);
    fprintf(out.text, ", from rank %zu; ", rank_before);
    job_end_report(job, &out);
}

static bool truncate_file(file_job *job)
{
    svdimg_context *context = job->context;
    svdimg_info before, after;
    if (!job_inspect(job, &before, NULL))
        return false;
    SCOPED(svdimg_bytes_free) svdimg_bytes file = {0};
    svdimg_status status = svdimg_truncate(context, job->input.data, job->input.size,
                                           (size_t)job->options->value[OPTION_RANK], &file);
    if (status == SVDIMG_OK)
        status = svdimg_inspect(context, file.data, file.size, &after, NULL);
    bool done = succeeded(context, job->task->input, status) && job_write(job, &file);

    if (done)
        report(job, &after, before.rank);
    return done;
}

static int run(const cli_options *options)
{
    if (!options->given[OPTION_RANK] || !options->output)
        return usage_error("truncate needs --rank and -o, as in: truncate a.svdz -k 10 -o b.svdz");
    batch_command batch = {"truncating", INPUT_CONTAINER,     ".svdz", false,
                           NULL,         .run = truncate_file};
    return batch_run(&batch, options);
}

const cli_command truncate_command = {
    .name = "truncate",
    .summary = "cut a .svdz file down to its first layers",
    .operands = "FILE...",
    .least = 1,
    .description =
        "Makes a smaller file from the first layers of a whole-layout file, or the first\n"
        "eigenpictures of a stack, with no new SVD and no further loss. It decodes to\n"
        "what decompress --rank gives. Both --rank and -o are needed.\n",
    .examples = "  svdimg truncate photo.svdz --rank 10 -o preview.svdz\n",
    .options = (const option_use[]){{OPTION_OUTPUT, NULL},
                                    {OPTION_RANK, NULL},
                                    {OPTION_RECURSIVE, NULL},
                                    {OPTION_SKIP_EXISTING, NULL},
                                    {OPTION_MAX_WORK, NULL},
                                    {OPTION_NONE, NULL}},
    .run = run,
};
