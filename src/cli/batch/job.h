/* The work on one file of a batch, as a command sees it. */
#ifndef SVDIMG_CLI_BATCH_JOB_H
#define SVDIMG_CLI_BATCH_JOB_H

#include "cli/batch/plan.h"
#include "cli/files/input.h"
#include "cli/print/describe.h"

typedef enum {
    JOB_PENDING,
    JOB_DONE,
    JOB_COPIED,
    JOB_SKIPPED,
    JOB_PASSED_OVER,
    JOB_FAILED,
    JOB_RESULTS,
} job_result;

typedef struct {
    const cli_options *options;
    const void *choices; /* the command's own */
    const batch_task *task;
    svdimg_context *context;
    input_file input;  /* the batch frees it, unless the command does so sooner */
    uint64_t digest;   /* of the input, where the output gets a stamp */
    FILE *report;      /* printed in the order of the inputs */
    bool brief;        /* one of many, so its text report is one line */
    bool located;      /* the output says where the picture was taken */
    job_result result; /* set by a job that ends well without an output of its own making */
    size_t output_bytes;
} file_job;

/* Every function here that returns false has ended the job, and has reported why. */

/* Reads the input and checks the output, unless the file is to be passed over, copied or skipped.
 */
bool job_prepare(file_job *job, unsigned kinds);

/* Checks a container, and says so if --rank asks for more layers than it has. */
bool job_inspect(file_job *job, svdimg_info *info, svdimg_metadata *metadata);

bool job_write(file_job *job, const svdimg_bytes *bytes);

/* Ends the job with no output of its making, and copies the input under --copy-rest. The reason is
 * a word for JSON, and a phrase for people. */
bool job_decline(file_job *job, const char *word, const char *reason);

/* Begins with the input, and the output if the command writes one. In text, a brief report goes on
 * after a colon, and a full one on the next line, indented. */
reporter job_begin_report(const file_job *job);

/* Ends with the sizes of both. */
void job_end_report(const file_job *job, reporter *out);

#endif
