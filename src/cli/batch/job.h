/* The work on one file of a batch, as a command sees it. */
#ifndef SVDIMG_CLI_BATCH_JOB_H
#define SVDIMG_CLI_BATCH_JOB_H

#include "cli/batch/plan.h"
#include "cli/files/input.h"
#include "cli/print/json.h"

typedef struct {
    const cli_options *options;
    const void *choices; /* the command's own */
    const batch_task *task;
    svdimg_context *context;
    input_file input; /* already read; the batch frees it, unless the command does so sooner */
    FILE *report;     /* printed in the order of the inputs */
    bool brief;       /* one of many, so its text report is one line */
    bool skipped;     /* it went well, but wrote nothing */
    size_t output_bytes;
} file_job;

/* Checks a container, and says so if --rank asks for more layers than it has. */
bool job_inspect(file_job *job, svdimg_info *info, svdimg_metadata *metadata);

/* The batch checks the output before the work, and writing checks it again. */
bool job_check_output(const file_job *job);
bool job_write(file_job *job, const svdimg_bytes *bytes);

/* Begins the job's JSON with "input", and "output" if the command writes one. */
json_writer job_begin_json(const file_job *job);

/* Begins its text with "INPUT -> OUTPUT". A brief report goes on after a colon, and a full one on
 * the next line, indented. */
void job_begin_text(const file_job *job);

/* Reports that no output is written, and why: in a word for JSON, and in a phrase for people. */
void job_skip(file_job *job, const char *word, const char *reason);

#endif
