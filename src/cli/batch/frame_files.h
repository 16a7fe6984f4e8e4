/* A stack as a folder with a file for each frame. Errors are printed here. */
#ifndef SVDIMG_CLI_BATCH_FRAME_FILES_H
#define SVDIMG_CLI_BATCH_FRAME_FILES_H

#include "cli/batch/picture_output.h"

/* Whether it was gathered from files, whose names it keeps. */
bool stack_has_names(const svdimg_stack *stack);

/* The format that the frame, counted from 0, came in: PNG for any that would lose more of it. */
svdimg_format frame_format(const svdimg_stack *stack, size_t frame);

/* Checks every name before the work. The stack needs no samples. */
bool frame_files_check(const picture_output *output, const file_job *job,
                       const svdimg_stack *stack);

/* Writes into the folder that is the job's output. The files appear together, or not at all. */
bool frame_files_write(const picture_output *output, file_job *job, const svdimg_stack *stack);

#endif
