/* What analyze and export decompose: a picture, a container's picture, or a table of numbers.
 * Errors are printed here. */
#ifndef SVDIMG_CLI_FILES_SUBJECT_H
#define SVDIMG_CLI_FILES_SUBJECT_H

#include "cli/files/input.h"

typedef struct {
    const char *path;
    svdimg_image image;
    svdimg_table table; /* has no rows unless the input is one */
    svdimg_analysis *analysis;
    svdimg_spectrum spectrum;
} subject;

/* Frees the input's bytes. Call subject_free() even after a failure. */
bool subject_analyze(svdimg_context *context, const cli_options *options, input_file *input,
                     subject *analyzed);
void subject_free(subject *analyzed);

#endif
