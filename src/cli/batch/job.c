#include "cli/batch/job.h"

#include "cli/files/output.h"
#include "cli/files/paths.h"
#include "cli/print/message.h"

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

/* Makes the folders above an output. Each is as private as the one that it mirrors, which may be
 * all that guards a picture. */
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

bool job_check_output(const file_job *job)
{
    return output_check(job->task->output, job->options->given[OPTION_FORCE], &job->task->input, 1);
}

bool job_write(file_job *job, const svdimg_bytes *bytes)
{
    job->output_bytes = bytes->size;
    return job_check_output(job) &&
           make_folders(job->task->input, job->task->output, job->task->folder_levels) &&
           output_stage(&(output_file){job->task->output, job->options->given[OPTION_FORCE],
                                       job->input.origin, bytes->data, bytes->size}) &&
           outputs_commit();
}

reporter job_begin_report(const file_job *job)
{
    reporter out = report_begin(job->report);
    json_string(&out, "input", job->task->input);
    print_text(out.text, input_name(job->task->input));
    if (job->task->output) {
        json_string(&out, "output", job->task->output);
        fputs(" -> ", out.text);
        print_text(out.text, output_name(job->task->output));
    }
    fputs(job->brief ? ": " : "\n  ", out.text);
    return out;
}

void job_end_report(const file_job *job, reporter *out)
{
    describe_sizes(out, job->output_bytes, job->input.size);
    fputc('\n', out->text);
    report_end(out);
}

bool job_skip(file_job *job, const char *word, const char *reason)
{
    job->skipped = job->brief = true;
    reporter out = job_begin_report(job);
    json_string(&out, "skipped", word);
    fprintf(out.text, "skipped, as %s\n", reason);
    report_end(&out);
    return true;
}
