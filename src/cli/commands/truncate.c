#include "cli/batch/batch.h"
#include "cli/command.h"
#include "cli/print/describe.h"
#include "cli/print/message.h"

static void report(const file_job *job, const svdimg_info *info, size_t rank_before)
{
    if (job->options->given[OPTION_JSON]) {
        json_writer json = job_begin_json(job);
        json_shape(&json, info);
        json_layout(&json, info);
        json_integer(&json, "input_rank", rank_before);
        json_sizes(&json, job->output_bytes, job->input.size);
        json_end(&json);
        return;
    }
    job_begin_text(job);
    print_layout(job->report, info);
    fprintf(job->report, ", from rank %zu; ", rank_before);
    print_sizes(job->report, job->output_bytes, job->input.size);
    fputc('\n', job->report);
}

static bool truncate_file(file_job *job)
{
    svdimg_context *context = job->context;
    svdimg_info before, after;
    if (!job_inspect(job, &before, NULL))
        return false;
    svdimg_bytes file;
    svdimg_status status = svdimg_truncate(context, job->input.data, job->input.size,
                                           (size_t)job->options->value[OPTION_RANK], &file);
    if (status == SVDIMG_OK)
        status = svdimg_inspect(context, file.data, file.size, &after, NULL);
    bool done = succeeded(context, job->task->input, status) && job_write(job, &file);
    svdimg_bytes_free(&file);
    if (done)
        report(job, &after, before.rank);
    return done;
}

static int run(const cli_options *options)
{
    if (!options->given[OPTION_RANK] || !options->output)
        return usage_error("truncate needs --rank and -o, as in: truncate a.svdz -k 10 -o b.svdz");
    batch_command batch = {"truncating", INPUT_CONTAINER, ".svdz", false, NULL, truncate_file};
    return batch_run(&batch, options);
}

const cli_command truncate_command = {
    .name = "truncate",
    .summary = "cut a .svdz file down to its first layers",
    .operands = "FILE...",
    .least = 1,
    .description = "Makes a smaller file from the first layers of a whole-layout file, with no\n"
                   "new SVD and no further loss. It decodes to what decompress --rank gives.\n"
                   "Both --rank and -o are needed.\n",
    .examples = "  svdimg truncate photo.svdz --rank 10 -o preview.svdz\n",
    .options = (const option_use[]){{OPTION_OUTPUT, NULL},
                                    {OPTION_RANK, NULL},
                                    {OPTION_RECURSIVE, NULL},
                                    {OPTION_SKIP_EXISTING, NULL},
                                    {OPTION_MAX_WORK, NULL},
                                    {OPTION_NONE, NULL}},
    .run = run,
};
