/* In place of base/limits.c and base/workers.c: a WebAssembly instance is one thread. */
#include "base/limits.h"
#include "base/workers.h"

/* The memory can grow to 2 GiB. The rest is for the input, and for the gaps between blocks. */
static const uint64_t USABLE_BYTES = 1800000000;

process_limits usable_resources(void)
{
    return (process_limits){.cores = 1, .memory = USABLE_BYTES};
}

void workers_run(worker_pool **pool, int workers, void (*work)(void *), void *argument)
{
    (void)pool;
    (void)workers;
    work(argument);
}

void workers_stop(worker_pool *pool)
{
    (void)pool;
}
