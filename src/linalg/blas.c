/* OpenBLAS's process-wide state. */
#include "base/limits.h"
#include "svdimg.h"

#include <cblas.h>
#include <sys/mman.h>

/* OpenBLAS exports its allocator, but declares it in no installed header. */
void *blas_memory_alloc(int position);
void blas_memory_free(void *buffer);

enum { MAX_CALLERS = 65, BUFFER_BYTES = (128 << 20) + (1 << 20), SERIAL_BUILD = 0 };

static bool can_map(size_t bytes)
{
    void *probe = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return probe != MAP_FAILED && munmap(probe, bytes) == 0;
}

/* OpenBLAS maps a buffer for each thread inside it, keeps it for later calls, and retries for ever
 * if it can't have one. So have it map them now, each only once it is known to fit. Buffers after
 * the first must leave the picture at least as much room as they take. */
static int map_buffers(int wanted)
{
    void *buffers[MAX_CALLERS];
    int count = 0;
    while (count < wanted && count < MAX_CALLERS &&
           can_map((size_t)BUFFER_BYTES * (count ? (size_t)count + 2 : 1)))
        buffers[count++] = blas_memory_alloc(0);
    for (int i = 0; i < count; i++)
        blas_memory_free(buffers[i]);
    return count;
}

int svdimg_prepare_blas(int threads)
{
    openblas_set_num_threads(1);
    if (threads < 1 || openblas_get_parallel() == SERIAL_BUILD)
        threads = 1;
    if (address_space_limit() == SIZE_MAX)
        return threads;
    return map_buffers(threads);
}

const char *svdimg_blas_core(void)
{
    return openblas_get_corename();
}
