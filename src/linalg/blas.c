/* OpenBLAS comes in three builds, and which one is loaded is known only at run time.
 *
 * - With pthreads, one thread count serves the process. It is 1 while any of our calls is running.
 * - With OpenMP, each thread has a count of its own.
 * - The serial build gives wrong results to two threads at once, so our calls take turns. */
#include "linalg/blas.h"

#include "base/limits.h"

#include <cblas.h>
#include <pthread.h>
#include <sys/mman.h>

/* These exist where OpenBLAS has brought OpenMP in. */
__attribute__((weak)) int omp_get_max_threads(void);
__attribute__((weak)) void omp_set_num_threads(int threads);

enum { BUFFER_BYTES = 129 << 20 };

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER, counting = PTHREAD_MUTEX_INITIALIZER;
static int running_calls, process_threads;
static _Thread_local int own_threads;
static _Atomic bool has_buffer;

static bool uses_openmp(void)
{
    return openblas_get_parallel() == OPENBLAS_OPENMP && omp_set_num_threads;
}

static void ready_thread(void)
{
    if (uses_openmp())
        omp_set_num_threads(1);
}

static void hold_to_one_thread(void)
{
    if (uses_openmp()) {
        own_threads = omp_get_max_threads();
        omp_set_num_threads(1);
        return;
    }
    pthread_mutex_lock(&counting);
    if (running_calls++ == 0 && (process_threads = openblas_get_num_threads()) > 1)
        openblas_set_num_threads(1);
    pthread_mutex_unlock(&counting);
}

static void restore_threads(void)
{
    if (uses_openmp()) {
        omp_set_num_threads(own_threads);
        return;
    }
    pthread_mutex_lock(&counting);
    if (--running_calls == 0 && process_threads > 1)
        openblas_set_num_threads(process_threads);
    pthread_mutex_unlock(&counting);
}

/* The calls that other threads were making do not go on in a forked child. */
static void forget_calls(void)
{
    pthread_mutex_init(&turn, NULL);
    pthread_mutex_init(&counting, NULL);
    if (running_calls > 0) {
        running_calls = 1;
        restore_threads();
    }
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_calls);
}

/* OpenBLAS maps a buffer for each thread inside it, keeps it for later calls, and retries for ever
 * if it can't have one. So under an address-space limit there is only one such thread, and a tiny
 * product makes OpenBLAS map its buffer while that is known to fit. */
static bool find_room(void)
{
    if (has_buffer || address_space_limit() == UINT64_MAX)
        return true;
    void *probe = mmap(NULL, BUFFER_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (probe == MAP_FAILED)
        return false;
    munmap(probe, BUFFER_BYTES);
    cblas_dsyrk(CblasRowMajor, CblasUpper, CblasTrans, 1, 1, 1, &(double){1}, 1, 0, &(double){0},
                1);
    has_buffer = true;
    return true;
}

static bool needs_turns(void)
{
    return openblas_get_parallel() == OPENBLAS_SEQUENTIAL || address_space_limit() != UINT64_MAX;
}

blas_use blas_begin(svdimg_context *context)
{
    if (context->ready_thread)
        return (blas_use){0};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    blas_use use = {context, SVDIMG_OK, context->settings.threads, needs_turns()};
    if (use.alone) {
        pthread_mutex_lock(&turn);
        context->settings.threads = 1;
    }
    hold_to_one_thread();
    context->ready_thread = ready_thread;
    if (!find_room())
        use.status = FAIL(context, SVDIMG_OUT_OF_MEMORY,
                          "the address-space limit leaves no room for OpenBLAS's 135 MB");
    return use;
}

void blas_end(const blas_use *use)
{
    if (!use->context)
        return;
    use->context->ready_thread = NULL;
    use->context->settings.threads = use->threads;
    restore_threads();
    if (use->alone)
        pthread_mutex_unlock(&turn);
}

int svdimg_prepare_blas(int threads)
{
    openblas_set_num_threads(1);
    if (!find_room())
        return 0;
    return threads < 1 || needs_turns() ? 1 : threads;
}

const char *svdimg_blas_core(void)
{
    return openblas_get_corename();
}
