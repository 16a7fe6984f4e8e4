/* Which files a batch reads and writes, worked out before it touches any. */
#ifndef SVDIMG_CLI_BATCH_PLAN_H
#define SVDIMG_CLI_BATCH_PLAN_H

#include "cli/options.h"

typedef enum {
    TASK_INPUT,
    TASK_UNREADABLE, /* it will fail, and so takes no output's name from another */
    TASK_OTHER,      /* a file that the command has no use for */
} task_kind;

typedef struct {
    task_kind kind;
    char *input, *output; /* no output if the command writes none */
    char *copy;           /* where --copy-rest would put the input itself, or NULL */
    int folder_levels;    /* how many folders above the output may be made, after the input's */
    size_t stem_length; /* of the output, less the ending that the plan gave it; 0 if -o named it */
} batch_task;

typedef struct {
    const cli_options *options;
    unsigned kinds;     /* the INPUT_ bits of what a walk picks up */
    const char *ending; /* of default output names; NULL if there are no outputs */
    batch_task *tasks;
    size_t count, capacity;
    size_t others; /* tasks of TASK_OTHER */
    size_t failed; /* entries that became no task */
    bool walked, has_streams;
} batch_plan;

/* Whether -o names a folder, rather than the one output. */
bool plan_has_output_folder(const cli_options *options);

/* Fills a plan whose first three fields are set. Returns an exit status. Free it either way. */
int plan_make(batch_plan *plan);
void plan_free(batch_plan *plan);

#endif
