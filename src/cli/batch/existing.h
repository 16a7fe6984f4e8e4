/* For --skip-existing: whether the output that exists is this input's. Errors are printed here. */
#ifndef SVDIMG_CLI_BATCH_EXISTING_H
#define SVDIMG_CLI_BATCH_EXISTING_H

#include "cli/batch/plan.h"

typedef enum { EXISTING_UNKNOWN, EXISTING_FITS, EXISTING_REFUSED } existing_verdict;

/* `source` is the digest of the input. Without a `fresh` output only the stamp can tell, and the
 * verdict may be unknown. */
existing_verdict existing_judge(svdimg_context *context, const cli_options *options,
                                const batch_task *task, uint64_t source, const svdimg_bytes *fresh);

#endif
