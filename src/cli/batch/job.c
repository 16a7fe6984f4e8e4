#include "cli/batch/job.h"

#include "cli/batch/existing.h"
#include "cli/files/output.h"
#include "cli/files/paths.h"
#include "cli/files/stamp.h"
#include "cli/need.h"
#include "cli/print/message.h"

#include <stdlib.h>

bool job_inspect(file_job *job, svdimg_info *info, svdimg_metadata *metadata)
{
    const input_file *input = &job->input;
    if (!succeeded(job->context, input->path,
                   svdimg_inspect(job->context, input->data, input->size, info, metadata)))
        return false;
    bool is_stack = info->layout == SVDIMG_LAYOUT_STACK;
    if ((is_stack || info->layout == SVDIMG_LAYOUT_WHOLE) &&
        (size_t)job->options->value[OPTION_RANK] > info->rank)
        print_notice(input->path, "it holds only %s",
                     count_phrase(info->rank, is_stack ? "eigenpicture" : "layer").text);
    return true;
}

bool job_inspect_stack(file_job *job, const svdimg_info *info, svdimg_stack *stack)
{
    const input_file *input = &job->input;
    if (info->layout != SVDIMG_LAYOUT_STACK)
        return true;
    svdimg_stack_free(stack);
    if (!succeeded(job->context, input->path,
                   svdimg_inspect_stack(job->context, input->data, input->size, stack)))
        return false;
    need_note_stack(stack);
    return true;
}

/* Makes the folders above an output. Each is as private as the one that it mirrors, which may be
 * all that guards a picture. */
/* NOLINTNEXTLINE(misc-no-recursion): once for each level */
static bool make_folders(const char *input, const char *output, int levels)
{
    char source[PATH_MAX], folder[PATH_MAX];
    path_parent(input, source);
    path_parent(output, folder);
    if (!levels || path_is_folder(folder))
        return true;
    struct stat status;
    file_origin origin =
        stat(source, &status) == 0 ? origin_of(source, &status) : (file_origin){.mode = 0700};
    return make_folders(source, folder, levels - 1) && output_make_folder(folder, &origin);
}

bool job_make_folders(const file_job *job, const char *path)
{
    return make_folders(job->task->input, path, job->task->folder_levels);
}

static reporter begin_report(const file_job *job, const char *output)
{
    reporter out = report_begin(job->report);
    json_string(&out, "input", job->task->input);
    print_text(out.text, input_name(job->task->input));
    if (output) {
        json_string(&out, "output", output);
        fputs(" -> ", out.text);
        print_text(out.text, output_name(output));
    }
    fputs(job->brief ? ": " : "\n  ", out.text);
    return out;
}

static bool end_as(file_job *job, job_result result, const char *output, const char *word,
                   const char *reason)
{
    const char *verb = result == JOB_COPIED ? "copied" : "skipped";
    job->result = result;
    job->brief = true;
    reporter out = begin_report(job, output);
    json_string(&out, verb, word);
    fprintf(out.text, "%s, as %s\n", verb, reason);
    report_end(&out);
    return false;
}

static bool skip_existing(file_job *job, const char *output)
{
    return end_as(job, JOB_SKIPPED, output, "exists", "its output exists");
}

/* --skip-existing judges a file that is in the way, rather than refuse it. */
static bool check_output(const file_job *job, const char *path)
{
    const bool *given = job->options->given;
    return output_check(path, given[OPTION_FORCE] || given[OPTION_SKIP_EXISTING], &job->task->input,
                        1);
}

static bool must_judge(const file_job *job, const char *path)
{
    return job->options->given[OPTION_SKIP_EXISTING] && path_is_file(path) &&
           !output_is_standard(path);
}

/* *taken tells that --skip-existing found a file there, perhaps just made by another run. */
static bool deliver(const file_job *job, output_file file, bool *taken)
{
    const bool *given = job->options->given;
    file.force = given[OPTION_FORCE];
    *taken = must_judge(job, file.path);
    return check_output(job, file.path) &&
           (*taken || (job_make_folders(job, file.path) && output_stage(&file) &&
                       outputs_commit(given[OPTION_SKIP_EXISTING] ? taken : NULL)));
}

bool job_decline(file_job *job, const char *word, const char *reason)
{
    const batch_task *task = job->task;
    struct stat status;
    if (!task->copy || stat(task->input, &status) != 0)
        return end_as(job, task->kind == TASK_OTHER ? JOB_PASSED_OVER : JOB_SKIPPED, task->output,
                      word, reason);
    output_file file = {task->copy, .origin = origin_of(task->input, &status),
                        .copied = task->input};
    bool taken;
    if (!deliver(job, file, &taken))
        return false;
    if (!taken)
        return end_as(job, JOB_COPIED, task->copy, word, reason);
    if (files_are_equal(task->input, task->copy))
        return skip_existing(job, task->copy);
    return FAILED(task->input, "%s exists, but differs; rename one, or replace it with -f",
                  task->copy);
}

/* A single file, named by its user, is spared the time of a stamp. */
static bool gets_stamp(const file_job *job)
{
    return job->brief || job->task->folder_levels || job->options->given[OPTION_SKIP_EXISTING];
}

/* Returns true if only the work can tell. */
static bool judge_existing(file_job *job, const svdimg_bytes *fresh)
{
    existing_verdict verdict =
        existing_judge(job->context, job->options, job->task, job->digest, fresh);
    return verdict == EXISTING_FITS ? skip_existing(job, job->task->output)
                                    : verdict == EXISTING_UNKNOWN;
}

bool job_read(file_job *job, unsigned kinds)
{
    const batch_task *task = job->task;
    if (task->kind == TASK_OTHER)
        return job_decline(job, "other", "it is no input of this command");
    if (!input_read(job->context, job->options, task->input, kinds, &job->input))
        return false;
    if (task->output && gets_stamp(job))
        job->digest = digest_of(job->input.data, job->input.size);
    return true;
}

void job_set_ending(file_job *job, const char *ending)
{
    batch_task *task = job->task;
    if (!task->stem_length)
        return;
    char *output = new_text("%.*s%s", (int)task->stem_length, task->output, ending);
    free(task->output);
    task->output = output;
}

bool job_check_output(file_job *job)
{
    const batch_task *task = job->task;
    /* Of an unreadable input, the user should hear what is wrong with it, not with its output. */
    if (!task->output || task->kind == TASK_UNREADABLE)
        return true;
    return check_output(job, task->output) &&
           (!must_judge(job, task->output) || judge_existing(job, NULL));
}

bool job_write(file_job *job, const svdimg_bytes *bytes)
{
    output_file file = {job->task->output, .origin = job->input.origin, bytes->data, bytes->size};
    bool taken;
    if (!deliver(job, file, &taken))
        return false;
    if (taken)
        return judge_existing(job, bytes);
    if (gets_stamp(job) && !output_is_standard(file.path))
        stamp_write(file.path, job->digest, digest_of(bytes->data, bytes->size));
    job->output_bytes = bytes->size;
    return true;
}

bool job_deliver_container(file_job *job, const svdimg_bytes *file, unsigned notices)
{
    if (file->size > job->input.size &&
        (job->options->given[OPTION_SKIP_IF_LARGER] || job->task->copy))
        return job_decline(job, "larger", "its output would be larger");
    if (!job_write(job, file))
        return false;
    print_notices(job->task->input, notices);
    if (path_names_picture(job->task->output))
        print_notice(job->task->output,
                     "despite its name this is a .svdz file, which only svdimg opens");
    return true;
}

reporter job_begin_report(const file_job *job)
{
    return begin_report(job, job->task->output);
}

void job_end_report(const file_job *job, reporter *out)
{
    describe_sizes(out, job->output_bytes, job->input.size);
    fputc('\n', out->text);
    report_end(out);
}
