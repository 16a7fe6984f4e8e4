/* Running a command on each of its inputs: side by side, with the reports in order, and a total. */
#ifndef SVDIMG_CLI_BATCH_BATCH_H
#define SVDIMG_CLI_BATCH_BATCH_H

#include "cli/batch/job.h"

typedef struct {
    const char *label;  /* for the progress line */
    unsigned kinds;     /* INPUT_PICTURE or INPUT_CONTAINER */
    const char *ending; /* of default output names; NULL if there are no outputs */
    bool solves;        /* needs OpenBLAS */
    const void *choices;
    /* Called on any thread. A job that meets a memory limit may be run again, alone. */
    bool (*run)(file_job *job);
    bool names_output; /* `run` may change the ending, and then calls job_check_output() */
    bool only_reads;   /* the outputs exist, and `run` gets every file, unprepared */
} batch_command;

/* Returns the exit status. */
int batch_run(const batch_command *command, const cli_options *options);

#endif
