/* The parallel loop and its workers. ThreadSanitizer watches the plain writes that tasks make. */
#include "support.h"

#include "base/carver.h"
#include "base/context.h"
#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TASKS = 300, SCRATCH_BYTES = 100, THREADS = 5 };

typedef struct {
    svdimg_context *own;
    size_t turning_point; /* the task that fails or cancels */
    svdimg_status failure;
    int runs[TASKS];
    task_chains chains;
    _Atomic size_t arrived;
} trial;

static svdimg_context *context_with(int threads)
{
    svdimg_context *own = svdimg_context_create(&(svdimg_settings){threads, 1 << 20, 0});
    assert_non_null(own);
    return own;
}

/* Fails if another thread touches its scratch meanwhile. */
static svdimg_status count_run(void *argument, size_t index, void *scratch)
{
    trial *job = argument;
    uint8_t *bytes = memset(scratch, (int)index, SCRATCH_BYTES);
    job->runs[index]++;
    if (index % 16 == 0)
        sched_yield();
    if (bytes[0] != (uint8_t)index || bytes[SCRATCH_BYTES - 1] != (uint8_t)index)
        return SVDIMG_BAD_ARGUMENT;
    return index == job->turning_point ? job->failure : SVDIMG_OK;
}

static bool runs_each_once(svdimg_context *own, size_t count)
{
    trial job = {0};
    bool right = parallel_for(own, count, SCRATCH_BYTES, count_run, &job) == SVDIMG_OK;
    for (size_t i = 0; i < TASKS; i++)
        right &= job.runs[i] == (i < count);
    return right;
}

static void every_task_runs_once(void **state)
{
    (void)state;
    for (int threads = 1; threads <= THREADS; threads += 2) {
        svdimg_context *own = context_with(threads);
        for (size_t count = 0; count <= TASKS; count += 1 + count / 8)
            assert_true(runs_each_once(own, count));
        svdimg_context_free(own);
    }
}

/* Ends only once every thread holds a task, then asks for more memory than the context allows. */
static svdimg_status meet_and_allocate(void *argument, size_t index, void *scratch)
{
    (void)scratch;
    trial *job = argument;
    for (job->arrived++; job->arrived < THREADS;)
        sched_yield();
    void *block = allocate(2 << 20, 1);
    job->runs[index] = block != NULL;
    release(block);
    return SVDIMG_OUT_OF_MEMORY;
}

static void all_threads_work_under_the_memory_limit(void **state)
{
    (void)state;
    trial job = {.own = context_with(THREADS)};
    assert_int_equal(parallel_for(job.own, THREADS, 0, meet_and_allocate, &job), SVDIMG_OVER_LIMIT);
    assert_memory_equal(job.runs, (int[THREADS]){0}, sizeof(int[THREADS]));
    assert_int_equal(parallel_for(job.own, THREADS, 1 << 19, count_run, &job), SVDIMG_OVER_LIMIT);
    svdimg_context_free(job.own);
}

static void a_failure_is_passed_on_and_spares_the_rest(void **state)
{
    (void)state;
    for (int threads = 1; threads <= THREADS; threads += 4) {
        trial job = {.own = context_with(threads), .turning_point = 40, .failure = SVDIMG_DAMAGED};
        assert_int_equal(parallel_for(job.own, TASKS, SCRATCH_BYTES, count_run, &job), job.failure);
        assert_non_null(strstr(svdimg_message(job.own), "damaged"));
        for (size_t i = 0; i < (threads == 1 ? TASKS : job.turning_point); i++)
            assert_int_equal(job.runs[i], i <= job.turning_point);
        assert_true(runs_each_once(job.own, TASKS));
        svdimg_context_free(job.own);
    }
}

static svdimg_status cancel(void *argument, size_t index, void *scratch)
{
    (void)index, (void)scratch;
    trial *job = argument;
    job->arrived++;
    svdimg_cancel(job->own);
    return SVDIMG_OK;
}

static void a_cancel_ends_this_loop_and_not_the_next(void **state)
{
    (void)state;
    trial job = {.own = context_with(THREADS)};
    assert_int_equal(parallel_for(job.own, TASKS, 0, cancel, &job), SVDIMG_CANCELLED);
    assert_in_range(job.arrived, 1, THREADS);
    assert_true(runs_each_once(job.own, TASKS));
    svdimg_context_free(job.own);
}

typedef struct {
    pthread_t caller;
    double last;
    bool wrong;
} progress_log;

static bool log_progress(void *argument, double done)
{
    progress_log *seen = argument;
    seen->wrong |= !pthread_equal(pthread_self(), seen->caller) || done < seen->last || done > 1;
    seen->last = done;
    return true;
}

static void progress_rises_on_the_calling_thread(void **state)
{
    (void)state;
    for (int threads = 1; threads <= THREADS; threads += 4) {
        svdimg_context *own = context_with(threads);
        progress_log seen = {.caller = pthread_self()};
        svdimg_set_progress(own, log_progress, &seen);
        assert_true(runs_each_once(own, TASKS));
        assert_false(seen.wrong);
        assert_true(seen.last > 0 || threads > 1);
        svdimg_context_free(own);
    }
}

/* Three chains, in which each task adds 1 to what the one before it left. */
static svdimg_status follow_chain(void *argument, size_t index, void *scratch)
{
    (void)scratch;
    trial *job = argument;
    if (!chain_await(&job->chains, index % 3, index / 3))
        return SVDIMG_OK;
    job->runs[index] = 1 + (index < 3 ? 0 : job->runs[index - 3]);
    return chain_advance(&job->chains, index % 3,
                         index == job->turning_point ? job->failure : SVDIMG_OK);
}

static void chains_keep_their_order_and_end_on_a_failure(void **state)
{
    (void)state;
    for (int fails = 0; fails < 2; fails++) {
        trial job = {.own = context_with(THREADS),
                     .turning_point = 50,
                     .failure = fails ? SVDIMG_NO_CONVERGENCE : SVDIMG_OK};
        assert_int_equal(parallel_for(job.own, TASKS, 0, follow_chain, &job), job.failure);
        assert_int_equal(job.runs[TASKS - 1], fails ? 0 : TASKS / 3);
        svdimg_context_free(job.own);
    }
}

static void a_forked_child_can_use_and_free_the_context(void **state)
{
    (void)state;
    for (int uses = 0; uses < 2; uses++) {
        svdimg_context *own = context_with(THREADS);
        assert_true(runs_each_once(own, TASKS));
        pid_t child = fork();
        if (child == 0) {
            alarm(60);
            bool right = !uses || runs_each_once(own, TASKS);
            svdimg_context_free(own);
            _exit(!right);
        }
        int status;
        assert_int_equal(waitpid(child, &status, 0), child);
        assert_int_equal(status, 0);
        svdimg_context_free(own);
    }
}

static void carve_parts(carver *block, size_t parts, size_t count)
{
    while (parts--)
        carve(block, count, 8);
}

/* Each of these would wrap round to 0. */
static void scratch_past_what_a_size_holds_is_refused(void **state)
{
    (void)state;
    assert_int_equal(CARVED_BYTES(carve_parts, 3, 9), 3 * 128);
    for (size_t parts = 1; parts <= 64; parts *= 4) {
        size_t bytes = CARVED_BYTES(carve_parts, parts, (SIZE_MAX / 8 + 1) / parts);
        assert_refused(parallel_for(context, 1, bytes, count_run, NULL), SVDIMG_OUT_OF_MEMORY,
                       "memory");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_task_runs_once),
        cmocka_unit_test(scratch_past_what_a_size_holds_is_refused),
        cmocka_unit_test(all_threads_work_under_the_memory_limit),
        cmocka_unit_test(a_failure_is_passed_on_and_spares_the_rest),
        cmocka_unit_test(a_cancel_ends_this_loop_and_not_the_next),
        cmocka_unit_test(progress_rises_on_the_calling_thread),
        cmocka_unit_test(chains_keep_their_order_and_end_on_a_failure),
        cmocka_unit_test(a_forked_child_can_use_and_free_the_context),
    };
    return RUN_TESTS(tests);
}
