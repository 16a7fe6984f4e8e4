/* A pool of threads that join the calling thread in running one function. */
#ifndef SVDIMG_BASE_WORKERS_H
#define SVDIMG_BASE_WORKERS_H

typedef struct worker_pool worker_pool;

/* Runs `work` on the calling thread, and on each worker that wakes before it ends there, and waits
 * for them all. Starts the pool if *pool is NULL. Where threads can't be had, it runs on fewer. */
void workers_run(worker_pool **pool, int workers, void (*work)(void *), void *argument);

/* Accepts NULL. */
void workers_stop(worker_pool *pool);

#endif
