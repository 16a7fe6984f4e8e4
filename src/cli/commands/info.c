#include "base/scoped.h"
#include "cli/batch/batch.h"
#include "cli/command.h"
#include "cli/print/contents.h"

static bool describe_file(file_job *job)
{
    svdimg_info info;
    SCOPED(svdimg_stack_free) svdimg_stack stack = {0};
    if (!job_inspect(job, &info, &stack.metadata) || !job_inspect_stack(job, &info, &stack))
        return false;
    job->brief = false;
    reporter out = job_begin_report(job);
    describe_contents(&out, &info, &stack);
    report_end(&out);
    return true;
}

static int run(const cli_options *options)
{
    batch_command batch = {"checking", INPUT_CONTAINER, NULL, false, NULL, .run = describe_file};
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
