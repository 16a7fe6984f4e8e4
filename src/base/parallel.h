/* The library's one level of threads. */
#ifndef SVDIMG_BASE_PARALLEL_H
#define SVDIMG_BASE_PARALLEL_H

#include "svdimg.h"

/* One step of a loop. `scratch` is the running thread's own memory, as its last task left it.
 * Returns SVDIMG_OK, or a failure, which spares the tasks not yet begun. */
typedef svdimg_status parallel_task(void *job, size_t index, void *scratch);

/* Runs the task for each index under `count`, on the context's threads, and waits. Tasks begin in
 * order of index. A result must not depend on the thread count, so cut the work into fixed tiles,
 * and add up their results in order afterwards. Loops do not nest.
 *
 * Each loop reports progress and heeds a cancel, between tasks: so keep tasks short.
 * Returns a task's failure, with a general message that the caller may replace. */
__attribute__((warn_unused_result)) svdimg_status parallel_for(svdimg_context *context,
                                                               size_t count, size_t scratch_bytes,
                                                               parallel_task *task, void *job);

/* Lets one loop hold several chains of stages, where a loop for each stage would leave threads idle
 * at every stage's end. A task may wait only for tasks of a lower index. Start from zeros. */
typedef struct {
    _Atomic size_t stages_done[SVDIMG_MAX_CHANNELS];
    _Atomic bool failed;
} task_chains;

/* Waits until the chain has reached that stage. False if any chain has failed: then do nothing. */
bool chain_await(task_chains *chains, size_t chain, size_t stage);

/* Ends a stage with this status, and returns it. */
svdimg_status chain_advance(task_chains *chains, size_t chain, svdimg_status status);

#endif
