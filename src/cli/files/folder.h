/* Several named files in the folder that -o gives. Errors are printed here.
 *
 * Open it, and check the names that are known before the work. The folder is made by the first
 * write, and no file appears before folder_finish(). */
#ifndef SVDIMG_CLI_FILES_FOLDER_H
#define SVDIMG_CLI_FILES_FOLDER_H

#include "cli/files/origin.h"
#include "cli/options.h"
#include "cli/print/text.h"

typedef struct {
    const char *path;
    bool force;
    char *const *inputs;
    size_t input_count;
    file_origin origin; /* no more readable than any input */
} output_folder;

/* `inputs` are the paths of all that the files come from. Returns an exit status. */
int folder_open(const cli_options *options, char *const *inputs, size_t input_count,
                output_folder *folder);

/* Refuses a name that is an input, or that exists unless -f was given. */
bool folder_check(const output_folder *folder, const char *name);

bool folder_write(const output_folder *folder, const char *name, const void *data, size_t size);

/* Writes the picture as a PNG. */
bool folder_write_png(const output_folder *folder, svdimg_context *context, const char *name,
                      const svdimg_image *image);

/* Makes all the files appear. Then, unless `is_leftover` is NULL, gives a notice of any with the
 * names of results that this run did not write. They may be the user's own, so they stay. */
bool folder_finish(const output_folder *folder,
                   bool (*is_leftover)(const void *job, const char *name), const void *job);

/* The name "KIND-NUMBER.png", and the number in such a name: 0 if it is any other. */
phrase numbered_name(const char *kind, size_t number);
size_t number_in_name(const char *kind, const char *name);

#endif
