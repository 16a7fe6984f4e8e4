/* For commands whose output is an ordinary picture: its format, and writing it. */
#ifndef SVDIMG_CLI_BATCH_PICTURE_OUTPUT_H
#define SVDIMG_CLI_BATCH_PICTURE_OUTPUT_H

#include "cli/batch/job.h"

#define JPEG_QUALITY_HELP "JPEG's quality, 1 to 100 (default 90)"

typedef struct {
    svdimg_format format;
    int quality;
    phrase ending; /* of default names */
} picture_output;

/* From --format, --quality and OUT's ending. `mark`, such as "decoded", sets default names apart
 * from the originals. Returns an exit status. */
int picture_output_choose(const cli_options *options, const char *mark, picture_output *output);

/* Applies --strip to the picture, writes it, and prints what the format could not keep. */
bool picture_output_write(const picture_output *output, file_job *job, svdimg_image *image);

/* As job_end_report(), and says if the picture that was written carries a location. */
void picture_output_end_report(const file_job *job, reporter *out);

#endif
