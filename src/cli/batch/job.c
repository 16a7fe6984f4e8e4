#include "cli/batch/job.h"

#include "cli/files/output.h"
#include "cli/files/paths.h"
#include "cli/print/message.h"
#include "cli/print/text.h"

bool job_inspect(file_job *job, svdimg_info *info, svdimg_metadata *metadata)
{
    const input_file *input = &job->input;
    if (!succeeded(job->context, input->path,
                   svdimg_inspect(job->context, input->data, input->size, info, metadata)))
        return false;
    if (info->layout == SVDIMG_LAYOUT_WHOLE &&
        (size_t)job->options->value[OPTION_RANK] > info->rank)
        print_notice(input->path, "it holds only %s", count_phrase(info->rank, "layer").text);
    return true;
}

static void find_ancestor(const char *path, int level, char ancestor[PATH_MAX])
{
    path_parent(path, ancestor);
    for (char child[PATH_MAX]; level > 1; level--) {
        snprintf(child, sizeof child, "%s", ancestor);
        path_parent(child, ancestor);
    }
}

/* A new folder is as private as the one that it mirrors, which may be all that guards a picture. */
static bool make_folders(const batch_task *task)
{
    char folder[PATH_MAX], source[PATH_MAX];
    path_parent(task->output, folder);
    if (!task->folder_levels || path_is_folder(folder))
        return true;
    for (int level = task->folder_levels; level > 0; level--) {
        find_ancestor(task->output, level, folder);
        find_ancestor(task->input, level, source);
        struct stat status;
        file_origin origin =
            stat(source, &status) == 0 ? origin_of(source, &status) : (file_origin){.mode = 0700};
        if (!output_make_folder(folder, &origin))
            return false;
    }
    return true;
}

bool job_check_output(const file_job *job)
{
    return output_check(job->task->output, job->options->given[OPTION_FORCE], &job->task->input, 1);
}

bool job_write(file_job *job, const svdimg_bytes *bytes)
{
    job->output_bytes = bytes->size;
    return job_check_output(job) && make_folders(job->task) &&
           output_write(job->task->output, job->options->given[OPTION_FORCE], &job->input.origin,
                        bytes->data, bytes->size);
}

json_writer job_begin_json(const file_job *job)
{
    json_writer json = json_begin(job->report);
    json_string(&json, "input", job->task->input);
    if (job->task->output)
        json_string(&json, "output", job->task->output);
    return json;
}

void job_begin_text(const file_job *job)
{
    print_text(job->report, input_name(job->task->input));
    if (job->task->output) {
        fputs(" -> ", job->report);
        print_text(job->report, output_name(job->task->output));
    }
    fputs(job->brief ? ": " : "\n  ", job->report);
}

void job_skip(file_job *job, const char *word, const char *reason)
{
    job->skipped = true;
    if (!job->options->given[OPTION_JSON]) {
        print_line(job->report, "%s: skipped, as %s", input_name(job->task->input), reason);
        return;
    }
    json_writer json = job_begin_json(job);
    json_string(&json, "skipped", word);
    json_end(&json);
}
