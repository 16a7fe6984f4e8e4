/* The library's use of OpenBLAS, with no svdimg_prepare_blas(). `make test-blas` runs this on each
 * of OpenBLAS's builds. */
#include "support.h"

#include "base/random.h"

#include <cblas.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIDE = 160, RANK = 120, ROUNDS = 12, CALLERS = 3 };

static double matrix[SIDE][SIDE];
static svdimg_image scene;

typedef struct {
    double sigma[RANK];
    uint64_t hash;
} results;

static void hash_bytes(uint64_t *hash, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        *hash = (*hash ^ ((const uint8_t *)data)[i]) * UINT64_C(0x100000001b3);
}

/* An SVD and both layouts. All zero if any fails. */
static results work(int threads)
{
    results found = {0};
    svdimg_context *own = svdimg_context_create(&(svdimg_settings){.threads = threads});
    svdimg_factors factors;
    bool done = svdimg_svd(own, matrix[0], SIDE, SIDE, RANK, &factors) == SVDIMG_OK;
    if (done)
        memcpy(found.sigma, factors.sigma, sizeof found.sigma);
    svdimg_factors_free(&factors);
    svdimg_compress_options options[] = {{.target = SVDIMG_TARGET_RANK, .value = 150},
                                         svdimg_default_compress_options()};
    for (int i = 0; i < 2 && done; i++) {
        svdimg_bytes file;
        done = svdimg_compress(own, &scene, &options[i], &file, NULL) == SVDIMG_OK;
        hash_bytes(&found.hash, file.data, file.size);
        svdimg_bytes_free(&file);
    }
    svdimg_context_free(own);
    return done ? found : (results){0};
}

static results expected;

static bool works_as_expected(int threads)
{
    results found = work(threads);
    bool same = found.hash == expected.hash;
    for (size_t k = 0; k < RANK; k++)
        same &= found.sigma[k] == expected.sigma[k];
    return same;
}

static void *count_wrong_rounds(void *wrong)
{
    for (int round = 0; round < ROUNDS; round++)
        *(int *)wrong += !works_as_expected(1 + round % 3);
    return NULL;
}

static void the_programs_thread_count_stays_and_changes_no_result(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (size_t i = 0; i < (size_t)SIDE * SIDE; i++)
        matrix[i / SIDE][i % SIDE] = random_uniform(&seed);
    scene = make_scene(300, 200, 3, 8, false, 1);
    print_message("%s\n", openblas_get_config());
    openblas_set_num_threads(1);
    expected = work(1);
    assert_true(expected.sigma[RANK - 1] > 0);

    openblas_set_num_threads(3);
    int before = openblas_get_num_threads();
    assert_true(works_as_expected(2));
    assert_int_equal(openblas_get_num_threads(), before);
}

static void calls_at_once_and_in_a_forked_child_agree(void **state)
{
    (void)state;
    int before = openblas_get_num_threads(), wrong[CALLERS] = {0};
    pthread_t callers[CALLERS];
    for (int i = 0; i < CALLERS; i++)
        assert_int_equal(pthread_create(&callers[i], NULL, count_wrong_rounds, &wrong[i]), 0);
    for (int i = 0; i < CALLERS; i++) {
        pthread_join(callers[i], NULL);
        assert_int_equal(wrong[i], 0);
    }
    assert_int_equal(openblas_get_num_threads(), before);

#ifndef __SANITIZE_THREAD__ /* which allows a child no threads */
    pid_t child = fork();
    if (child == 0)
        _exit(!works_as_expected(2) || openblas_get_num_threads() != before);
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
#endif
    svdimg_image_free(&scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_programs_thread_count_stays_and_changes_no_result),
        cmocka_unit_test(calls_at_once_and_in_a_forked_child_agree),
    };
    return RUN_TESTS(tests);
}
