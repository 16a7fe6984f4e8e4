#include "cli/commands/compress_stack.h"

#include "cli/engine.h"
#include "cli/files/frames.h"
#include "cli/files/output.h"
#include "cli/files/paths.h"
#include "cli/print/message.h"
#include "cli/print/progress.h"
#include "cli/print/stack_report.h"

#include <stdlib.h>

static void report(const file_job *job, const svdimg_stack *stack,
                   const svdimg_compressed_stack *made)
{
    reporter out = job_begin_report(job), *details = job->brief ? ONLY_JSON(&out) : &out;
    describe_stack(details, stack);
    if (job->brief)
        fputs(count_phrase(stack->frames, "frame").text, out.text);
    fputs(job->brief ? ", " : "; ", out.text);
    describe_layout(&out, &made->info);
    if (job->brief)
        fprintf(out.text, ", PSNR %s, ", psnr_phrase(made->decoded.psnr).text);
    fputs("\n  ", details->text);
    describe_stack_errors(details, stack, &made->decoded, "\n  ");
    fputs("\n  ", details->text);
    describe_stack_storage(details, stack, &made->info);
    fputs("\n  ", details->text);
    job_end_report(job, &out);
    if (job->output_bytes > job->input.size)
        fputs("  The output is larger than the input. Try --size, or --skip-if-larger.\n",
              out.text);
}

bool compress_stack(file_job *job, svdimg_stack *stack)
{
    const char *path = job->task->input;
    if (job->options->given[OPTION_LAYOUT])
        return FAILED(path, "it takes the stack layout, so leave out --layout");
    if (job->options->given[OPTION_STRIP])
        stack_strip(stack);
    svdimg_compressed_stack *made;
    svdimg_status status = svdimg_compress_stack(job->context, stack, job->options->library, &made);
    bool done = succeeded(job->context, path, status) &&
                job_deliver_container(job, &made->file, made->notices);
    if (done)
        report(job, stack, made);
    svdimg_compressed_stack_free(made);
    return done;
}

/* A folder's stack lies beside it, or in the folder that -o names. */
static char *name_output(const cli_options *options)
{
    const char *output = options->output;
    if (output && *path_name(output) && (path_is_dash(output) || !path_is_folder(output)))
        return new_text("%s", output);
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s", *options->operands);
    for (size_t end = strlen(folder); end > 1 && folder[end - 1] == '/';)
        folder[--end] = 0;
    const char *name = path_name(folder);
    if (options->operand_count > 1 ||
        (!name[strspn(name, ".")] && !realpath(*options->operands, folder)))
        return NULL;
    return new_text("%s.svdz", output ? path_join(output, path_name(folder)).text : folder);
}

static bool compress_files(const cli_options *options, batch_task *task)
{
    SCOPED(path_list_free) path_list files = {0};
    if (!list_pictures(options, options->operands, options->operand_count, false, &files))
        return false;
    /* The shell puts 10 before 9. */
    path_list_sort(&files, 0);
    if (!output_check(task->output, options->given[OPTION_FORCE], files.paths, files.count))
        return false;
    if (options->operand_count > 1)
        task->input = *files.paths;
    file_job job = {options, .task = task, .context = engine_start(options, true)};
    size_t size;
    char *text = NULL;
    job.report = or_exit(open_memstream(&text, &size));
    progress_begin(options, "compressing", 1);
    svdimg_stack stack = {0};
    bool done = job.context && frames_gather(job.context, options, &files, &job.input, &stack) &&
                (compress_stack(&job, &stack) || job.result == JOB_SKIPPED);
    progress_end();
    fclose(job.report);
    fputs(text, output_is_standard(task->output) ? stderr : stdout);
    free(text);
    svdimg_stack_free(&stack);
    svdimg_context_free(job.context);
    return done;
}

int compress_as_stack(const cli_options *options)
{
    static const option_id FOR_BATCHES[] = {OPTION_RECURSIVE, OPTION_SKIP_EXISTING,
                                            OPTION_COPY_REST};
    for (size_t i = 0; i < sizeof FOR_BATCHES / sizeof *FOR_BATCHES; i++)
        if (options->given[FOR_BATCHES[i]])
            return usage_error("--stack makes one file, so leave out --%s",
                               option_name(FOR_BATCHES[i]));
    batch_task task = {TASK_INPUT, *options->operands, .output = name_output(options)};
    if (!task.output)
        return usage_error("a stack of several files needs a name; give one with -o");
    task.folder_levels = options->output && !*path_name(options->output);
    bool done = compress_files(options, &task);
    free(task.output);
    return done ? EXIT_DONE : EXIT_FAILED;
}
