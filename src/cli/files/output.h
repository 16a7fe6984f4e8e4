/* Writing outputs, whole or not at all. "-" is standard output. Errors are printed here. */
#ifndef SVDIMG_CLI_FILES_OUTPUT_H
#define SVDIMG_CLI_FILES_OUTPUT_H

#include "cli/files/origin.h"

#include <stddef.h>

/* Whether it is "-", or another name for the pipe or file that standard output goes to. */
bool output_is_standard(const char *path);

/* Call this before the work. Refuses a terminal, a folder, any of the inputs under whatever name,
 * and without `force` an existing file. */
bool output_check(const char *path, bool force, char *const *inputs, size_t input_count);

typedef struct {
    const char *path;
    bool force;
    file_origin origin;
    const void *data;
    size_t size;
    const char *copied; /* a file to copy, in place of the data */
} output_file;

/* A device or a pipe is written in place, and a file under a hidden name. A symbolic link is
 * followed, and stays. */
bool output_stage(const output_file *file);

/* Makes this thread's staged files appear, each in one step, and without `force` never over another
 * file, even one made since the check. That is an error, unless there is a `taken` to set. */
bool outputs_commit(bool *taken);

/* Makes the folder unless it exists, and any missing above it. */
bool output_make_folder(const char *path, const file_origin *origin);

#endif
