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
    batch_task *task;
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

/* Reads the input, unless the file is to be passed over or copied. */
bool job_read(file_job *job, unsigned kinds);

/* Ends the job if the output is in the way, or is to be skipped. */
bool job_check_output(file_job *job);

/* Changes the ending of an output that the user did not name. */
void job_set_ending(file_job *job, const char *ending);

/* Makes the folders above that path, which is the output or lies beside it. */
bool job_make_folders(const file_job *job, const char *path);

/* Checks a container, and says so if --rank asks for more layers than it has. */
bool job_inspect(file_job *job, svdimg_info *info, svdimg_metadata *metadata);

/* If the container is a stack, replaces *stack with what svdimg_inspect_stack() gives. */
bool job_inspect_stack(file_job *job, const svdimg_info *info, svdimg_stack *stack);

bool job_write(file_job *job, const svdimg_bytes *bytes);

/* Writes a new container and prints its notices, unless it is to be declined as too large. */
bool job_deliver_container(file_job *job, const svdimg_bytes *file, unsigned notices);

/* Ends the job with no output of its making, and copies the input under --copy-rest. The reason is
 * a word for JSON, and a phrase for people. */
bool job_decline(file_job *job, const char *word, const char *reason);

/* Begins with the input, and the output if the command writes one. In text, a brief report goes on
 * after a colon, and a full one on the next line, indented. */
reporter job_begin_report(const file_job *job);

/* Ends with the sizes of both. */
void job_end_report(const file_job *job, reporter *out);

#endif
