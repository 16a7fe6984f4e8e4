/* For commands whose output is an ordinary picture: its format, and writing it. */
#ifndef SVDIMG_CLI_BATCH_PICTURE_OUTPUT_H
#define SVDIMG_CLI_BATCH_PICTURE_OUTPUT_H

#include "cli/batch/job.h"

#define JPEG_QUALITY_HELP "JPEG's quality, 1 to 100 (default 90)"

typedef struct {
    svdimg_format format;
    bool is_chosen; /* by the user; otherwise the format follows the input */
    int quality;
    const char *mark;
    phrase ending; /* of default names */
} picture_output;

/* From --format, --quality and OUT's ending. `mark`, such as "decoded", sets default names apart
 * from the originals. Returns an exit status. */
int picture_output_choose(const cli_options *options, const char *mark, picture_output *output);

/* Gives the job's output the ending of the format that the user chose, or else of `source`.
 * Returns that format. */
svdimg_format picture_output_name(const picture_output *output, file_job *job,
                                  svdimg_format source);

/* Applies --strip to the picture, writes it, and prints what the format could not keep. */
bool picture_output_write(const picture_output *output, file_job *job, svdimg_format format,
                          svdimg_image *image);

/* The same for a stack that is to be one file. */
bool stack_output_write(const picture_output *output, file_job *job, svdimg_format format,
                        svdimg_stack *stack);

/* Whether a file of that format would say where the stack was taken. */
bool carries_location(const svdimg_stack *stack, svdimg_format format);

/* As job_end_report(), and says if the picture that was written carries a location. */
void picture_output_end_report(const file_job *job, reporter *out);

#endif
