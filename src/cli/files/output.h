/* Writing one output, whole or not at all. "-" is standard output. Errors are printed here. */
#ifndef SVDIMG_CLI_FILES_OUTPUT_H
#define SVDIMG_CLI_FILES_OUTPUT_H

#include "cli/files/origin.h"

#include <stddef.h>

/* Whether it is "-", or another name for the pipe or file that standard output goes to. */
bool output_is_standard(const char *path);

/* Call this before the work. Refuses a terminal, a folder, any of the inputs under whatever name,
 * and without `force` an existing file. */
bool output_check(const char *path, bool force, char *const *inputs, size_t input_count);

/* A device or a pipe is written in place. A file appears in one step, and without `force` never
 * over another, even one made since the check. A symbolic link is followed, and stays. */
bool output_write(const char *path, bool force, const file_origin *origin, const void *data,
                  size_t size);

/* Makes the folder unless it exists, and any missing above it. */
bool output_make_folder(const char *path, const file_origin *origin);

#endif
