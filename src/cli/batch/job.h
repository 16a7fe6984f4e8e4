/* The work on one file of a batch, as a command sees it. */
#ifndef SVDIMG_CLI_BATCH_JOB_H
#define SVDIMG_CLI_BATCH_JOB_H

#include "cli/batch/plan.h"
#include "cli/files/input.h"
#include "cli/print/describe.h"

typedef struct {
    const cli_options *options;
    const void *choices; /* the command's own */
    const batch_task *task;
    svdimg_context *context;
    input_file input; /* already read; the batch frees it, unless the command does so sooner */
    FILE *report;     /* printed in the order of the inputs */
    bool brief;       /* one of many, so its text report is one line */
    bool skipped;     /* it went well, but wrote nothing */
    bool located;     /* the output says where the picture was taken */
    size_t output_bytes;
} file_job;

/* Checks a container, and says so if --rank asks for more layers than it has. */
bool job_inspect(file_job *job, svdimg_info *info, svdimg_metadata *metadata);

/* The batch checks the output before the work, and writing checks it again. */
bool job_check_output(const file_job *job);
bool job_write(file_job *job, const svdimg_bytes *bytes);

/* Begins with the input, and the output if the command writes one. In text, a brief report goes on
 * after a colon, and a full one on the next line, indented. */
reporter job_begin_report(const file_job *job);

/* Ends with the sizes of both. */
void job_end_report(const file_job *job, reporter *out);

/* Reports that no output is written, and why: in a word for JSON, and in a phrase for people.
 * Returns true. */
bool job_skip(file_job *job, const char *word, const char *reason);

#endif
