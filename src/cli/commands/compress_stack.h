/* The compress command's work on stacks. */
#ifndef SVDIMG_CLI_COMMANDS_COMPRESS_STACK_H
#define SVDIMG_CLI_COMMANDS_COMPRESS_STACK_H

#include "cli/batch/job.h"

/* Compresses the job's stack, writes it, and reports. */
bool compress_stack(file_job *job, svdimg_stack *stack);

/* For --stack: all the operands make one. Returns an exit status. */
int compress_as_stack(const cli_options *options);

#endif
