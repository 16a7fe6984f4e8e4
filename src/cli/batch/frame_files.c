#include "cli/batch/frame_files.h"

#include "cli/files/folder.h"
#include "cli/files/frames.h"
#include "cli/files/output.h"
#include "cli/files/paths.h"
#include "cli/files/staging.h"
#include "cli/print/message.h"
#include "cli/values.h"

#include <stdlib.h>

/* Leaves room for a number and an ending. */
enum { LONGEST_STEM = NAME_MAX - 12 };

static const svdimg_bytes *stored_name(const svdimg_stack *stack, size_t frame)
{
    return stack->frame_metadata
               ? svdimg_metadata_find(&stack->frame_metadata[frame], SVDIMG_META_NAME)
               : NULL;
}

bool stack_has_names(const svdimg_stack *stack)
{
    return stored_name(stack, 0);
}

/* A file of several frames has its name on the first. */
static size_t frames_in_file(const svdimg_stack *stack, size_t first)
{
    size_t end = first + 1;
    while (stack_has_names(stack) && end < stack->frames && !stored_name(stack, end))
        end++;
    return end - first;
}

/* Anyone may have made the file. So a name is one plain part of a path, which is never hidden. */
static char *safe_name(const svdimg_bytes *stored)
{
    char *name = new_text("%.*s", stored->size > NAME_MAX ? NAME_MAX : (int)stored->size,
                          stored->size ? (const char *)stored->data : "");
    for (char *at = name; *at; at++)
        if (*at == '/' || (unsigned char)*at < ' ' || (at == name && *at == '.'))
            *at = '_';
    return name;
}

svdimg_format frame_format(const svdimg_stack *stack, size_t frame)
{
    while (frame && stack_has_names(stack) && !stored_name(stack, frame))
        frame--;
    if (!stored_name(stack, frame))
        return svdimg_source_format(&stack->metadata, SVDIMG_NPY);
    char *name = safe_name(stored_name(stack, frame));
    svdimg_format format = SVDIMG_PNG;
    if (!path_format(name, &format) || format == SVDIMG_JPEG)
        format = SVDIMG_PNG;
    free(name);
    return svdimg_source_format(&stack->frame_metadata[frame], format);
}

static svdimg_format chosen_format(const picture_output *output, const svdimg_stack *stack,
                                   size_t frame)
{
    return output->is_chosen ? output->format : frame_format(stack, frame);
}

/* Every name ends as its format does. Frames with no names are numbered, after the input. */
static char *file_name(const picture_output *output, const file_job *job, const svdimg_stack *stack,
                       size_t frame, bool numbered)
{
    const svdimg_bytes *stored = stored_name(stack, frame);
    const char *input = path_is_dash(job->task->input) ? "frame" : path_name(job->task->input);
    char *own = stored ? safe_name(stored) : new_text("%s", input);
    svdimg_format format = chosen_format(output, stack, frame), named;
    bool fits = stored && path_format(own, &named) && named == format;
    if (fits && !numbered)
        return own;
    int stem = (int)(path_ending(own) - own), digits = snprintf(NULL, 0, "%zu", stack->frames);
    char *name = new_text("%.*s%s.%s", stem > LONGEST_STEM ? LONGEST_STEM : stem, own,
                          numbered || !stem ? phrase_of("-%0*zu", digits, frame + 1).text : "",
                          fits ? path_ending(own) + 1 : value_name(&format_type, (int)format));
    free(own);
    return name;
}

/* Files from several folders, or a JPEG and a PNG, may share a name. Then all get numbers. */
static bool needs_numbers(const picture_output *output, const file_job *job,
                          const svdimg_stack *stack)
{
    if (!stack_has_names(stack))
        return true;
    SCOPED(path_list_free) path_list names = {0};
    for (size_t frame = 0; frame < stack->frames; frame += frames_in_file(stack, frame))
        path_list_add(&names, file_name(output, job, stack, frame, false));
    path_list_sort(&names, 0);
    for (size_t i = 1; i < names.count; i++)
        if (strcmp(names.paths[i - 1], names.paths[i]) == 0)
            return true;
    return false;
}

static path_list file_names(const picture_output *output, const file_job *job,
                            const svdimg_stack *stack)
{
    path_list names = {0};
    bool numbered = needs_numbers(output, job, stack);
    for (size_t frame = 0; frame < stack->frames; frame += frames_in_file(stack, frame))
        path_list_add(&names, file_name(output, job, stack, frame, numbered));
    return names;
}

static output_folder folder_of(const file_job *job)
{
    const bool *given = job->options->given;
    output_folder folder = {job->task->output, given[OPTION_FORCE], &job->task->input, 1,
                            job->input.origin};
    folder.origin.mode |= (folder.origin.mode & 0444) >> 2; /* who may read the files may enter */
    return folder;
}

/* Under --skip-existing. */
static bool is_there(const file_job *job, const char *name)
{
    return job->options->given[OPTION_SKIP_EXISTING] &&
           path_is_file(path_join(job->task->output, name).text);
}

bool frame_files_check(const picture_output *output, const file_job *job, const svdimg_stack *stack)
{
    SCOPED(path_list_free) path_list names = file_names(output, job, stack);
    output_folder folder = folder_of(job);
    for (size_t i = 0; i < names.count; i++)
        if (!is_there(job, names.paths[i]) && !folder_check(&folder, names.paths[i]))
            return false;
    return true;
}

static bool check_existing(const file_job *job, const char *name, const svdimg_bytes *fresh)
{
    joined_path path = path_join(job->task->output, name);
    SCOPED(input_free) input_file old = {0};
    return input_read(job->context, job->options, path.text, INPUT_PICTURE, &old) &&
           ((old.size == fresh->size && memcmp(old.data, fresh->data, old.size) == 0) ||
            FAILED(job->task->input, "%s exists, but differs; rename one, or replace it with -f",
                   path.text));
}

bool frame_files_write(const picture_output *output, file_job *job, const svdimg_stack *stack)
{
    SCOPED(path_list_free) path_list names = file_names(output, job, stack);
    output_folder folder = folder_of(job);
    unsigned notices = 0;
    bool done = job_make_folders(job, folder.path);
    for (size_t i = 0, frame = 0; done && i < names.count; i++) {
        svdimg_stack part = stack_view(stack, frame, frames_in_file(stack, frame));
        SCOPED(svdimg_bytes_free) svdimg_bytes file = {0};
        svdimg_format format = chosen_format(output, stack, frame);
        done = succeeded(job->context, job->task->input,
                         svdimg_write_stack(job->context, &part, format, output->quality, &file,
                                            &notices)) &&
               (is_there(job, names.paths[i])
                    ? check_existing(job, names.paths[i], &file)
                    : folder_write(&folder, names.paths[i], file.data, file.size));
        job->output_bytes += file.size;
        job->located |= carries_location(&part, format);
        frame += part.frames;
    }
    if (!done)
        staging_discard();
    if (!done || !outputs_commit(NULL))
        return false;
    if (stack_has_names(stack) && needs_numbers(output, job, stack))
        print_notice(job->task->input, "some frames share a name, so all were given numbers");
    print_notices(job->task->input, notices);
    return true;
}
