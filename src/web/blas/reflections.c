/* Householder's reflections I - scale v v^T. Reflector j is 1 at place j, 0 before it, and stored
 * in column j after it. */
#include "base/sizes.h"
#include "svdimg.h"
#include "web/blas/cblas.h"
#include "web/blas/lapacke.h"

#include <math.h>
#include <string.h>

/* Under this, a sum of squares has lost digits, and counts for nothing beside a scaled matrix. */
static const double NEGLIGIBLE = 1e-280;

/* Vectors are reflected eight at a time, side by side, so that they stay in the cache. */
enum { BUNDLE = 8 };
typedef double bundle_entry __attribute__((vector_size(BUNDLE * sizeof(double))));
static bundle_entry bundle[SVDIMG_MAX_SIDE];

/* Leaves x[0] as what the reflection makes of it, and the reflector after it. Returns the scale. */
static double make_reflector(double *x, int size)
{
    double rest = cblas_ddot(size - 1, x + 1, 1, x + 1, 1), first = x[0];
    if (rest < NEGLIGIBLE)
        return 0;
    x[0] = -copysign(sqrt(first * first + rest), first);
    cblas_dscal(size - 1, 1 / (first - x[0]), x + 1, 1);
    return (x[0] - first) / x[0];
}

__attribute__((noinline)) static void reflect_bundle(const double *column, double scale,
                                                     size_t first, size_t size)
{
    bundle_entry along = bundle[first];
    for (size_t i = first + 1; i < size; i++)
        along += column[i] * bundle[i];
    along *= scale;
    bundle[first] -= along;
    for (size_t i = first + 1; i < size; i++)
        bundle[i] -= column[i] * along;
}

/* Up to eight vectors of a matrix: entry i of vector j is at [j * vector_step + i * step]. */
typedef struct {
    double *entries;
    size_t count, size, vector_step, step;
} vector_run;

static vector_run run_of(double *entries, size_t left, int size, int vector_step, int step)
{
    return (vector_run){entries, min_size(BUNDLE, left), (size_t)size, (size_t)vector_step,
                        (size_t)step};
}

static void gather(vector_run from)
{
    for (size_t i = 0; i < from.size; i++)
        for (size_t j = 0; j < BUNDLE; j++)
            bundle[i][j] = j < from.count ? from.entries[j * from.vector_step + i * from.step] : 0;
}

static void scatter(vector_run to)
{
    for (size_t i = 0; i < to.size; i++)
        for (size_t j = 0; j < to.count; j++)
            to.entries[j * to.vector_step + i * to.step] = bundle[i][j];
}

int LAPACKE_dgeqrf_work(int order, int rows, int columns, double *a, int stride, double *scales,
                        const double *work, int work_size)
{
    (void)order, (void)work, (void)work_size;
    size_t step = (size_t)stride;
    for (size_t first = 0; first < (size_t)columns; first += BUNDLE) {
        vector_run run = run_of(a + first * step, (size_t)columns - first, rows, stride, 1);
        gather(run);
        for (size_t j = 0; j < first + run.count; j++) {
            if (j >= first) {
                for (size_t i = 0; i < run.size; i++)
                    a[j * step + i] = bundle[i][j - first];
                scales[j] = make_reflector(a + j * step + j, rows - (int)j);
            }
            reflect_bundle(a + j * step, scales[j], j, run.size);
        }
    }
    return 0;
}

/* From the last columns back, since each needs the reflectors before it. */
int LAPACKE_dorgqr_work(int order, int rows, int columns, int reflectors, double *a, int stride,
                        const double *scales, const double *work, int work_size)
{
    (void)order, (void)reflectors, (void)work, (void)work_size;
    for (size_t end = (size_t)columns; end > 0; end -= min_size(BUNDLE, end)) {
        size_t first = end - min_size(BUNDLE, end);
        vector_run run = run_of(a + first * (size_t)stride, end, rows, stride, 1);
        memset(bundle, 0, run.size * sizeof *bundle);
        for (size_t j = 0; j < run.count; j++)
            bundle[first + j][j] = 1;
        for (size_t j = end; j-- > 0;)
            reflect_bundle(a + j * (size_t)stride, scales[j], j, run.size);
        scatter(run);
    }
    return 0;
}

/* The tridiagonal form's reflectors leave the first entry of each vector alone. */
int LAPACKE_dormtr_work(int order, char side, char triangle, char form, int rows, int columns,
                        const double *a, int a_stride, const double *scales, double *c,
                        int c_stride, const double *work, int work_size)
{
    (void)order, (void)side, (void)triangle, (void)form, (void)work, (void)work_size;
    for (size_t first = 0; first < (size_t)rows; first += BUNDLE) {
        vector_run run = run_of(c + first, (size_t)rows - first, columns, 1, c_stride);
        gather(run);
        for (size_t j = run.size - 1; j-- > 0;)
            reflect_bundle(a + j * (size_t)a_stride, scales[j], j + 1, run.size);
        scatter(run);
    }
    return 0;
}

/* Adds one column's part of a symmetric matrix times v. All three start at the diagonal. */
__attribute__((noinline)) static void multiply_column(const double *restrict column,
                                                      const double *restrict v,
                                                      double *restrict product, int size)
{
    double sum = column[0] * v[0], weight = v[0];
#pragma omp simd reduction(+ : sum)
    for (int i = 1; i < size; i++) {
        sum += column[i] * v[i];
        product[i] += column[i] * weight;
    }
    product[0] += sum;
}

__attribute__((noinline)) static void update_column(double *restrict column, const double *v,
                                                    const double *w, int size)
{
    double v_first = v[0], w_first = w[0];
    for (int i = 0; i < size; i++)
        column[i] -= v[i] * w_first + w[i] * v_first;
}

/* Reflecting both sides of A takes away v w^T + w v^T, with w = p - (scale p.v / 2) v and
 * p = scale A v. */
static void reflect_both_sides(double *a, int size, size_t stride, const double *v, double scale,
                               double *w)
{
    memset(w, 0, (size_t)size * sizeof *w);
    for (int j = 0; j < size; j++)
        multiply_column(a + (size_t)j * (stride + 1), v + j, w + j, size - j);
    cblas_dscal(size, scale, w, 1);
    cblas_daxpy(size, -scale / 2 * cblas_ddot(size, w, 1, v, 1), v, 1, w, 1);
    for (int j = 0; j < size; j++)
        update_column(a + (size_t)j * (stride + 1), v + j, w + j, size - j);
}

int LAPACKE_dsytrd_work(int order, char triangle, int size, double *a, int stride, double *diagonal,
                        double *off_diagonal, double *scales, double *work, int work_size)
{
    (void)order, (void)triangle, (void)work_size;
    for (int j = 0; j + 1 < size; j++, a += stride + 1) {
        double *v = a + 1;
        diagonal[j] = a[0];
        scales[j] = make_reflector(v, size - j - 1);
        off_diagonal[j] = v[0];
        v[0] = 1;
        if (scales[j] != 0)
            reflect_both_sides(a + stride + 1, size - j - 1, (size_t)stride, v, scales[j], work);
    }
    diagonal[size - 1] = a[0];
    return 0;
}
