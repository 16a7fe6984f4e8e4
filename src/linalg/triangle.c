#include "linalg/triangle.h"

#include "base/context.h"
#include "base/parallel.h"
#include "linalg/eigen.h"

#include <cblas.h>
#include <lapacke.h>
#include <stdlib.h>

enum { LEAST_STRIP = 512, READ_ROWS = 32, MOST_GROUPS = 8 };

typedef struct {
    const matrix_view *matrix;
    double scale;
    size_t strip, groups;
    double *triangles; /* one for each group of strips, one below the other, column by column */
} triangle_job;

static size_t strip_length(const matrix_view *matrix)
{
    return min_size(max_size(3 * short_side(matrix), LEAST_STRIP), long_side(matrix));
}

static size_t count_groups(const matrix_view *matrix)
{
    return max_size(1, min_size(long_side(matrix) / (2 * strip_length(matrix)), MOST_GROUPS));
}

double triangle_bytes(const matrix_view *matrix)
{
    size_t n = short_side(matrix);
    size_t reducing = count_groups(matrix) * (strip_length(matrix) + 2 * n);
    return (double)max_size(reducing, 7 * n) * (double)n * sizeof(double);
}

/* Leaves R in the top rows. */
static void reduce(double *columns, size_t rows, size_t n, size_t stride, double *work)
{
    LAPACKE_dgeqrf_work(LAPACK_COL_MAJOR, (lapack_int)rows, (lapack_int)n, columns,
                        (lapack_int)stride, work, work + n,
                        (lapack_int)n * (LAPACK_WORK_PER_ROW - 1));
    for (size_t j = 0; j < n; j++)
        memset(columns + j * stride + j + 1, 0, (n - j - 1) * sizeof *columns);
}

static void copy_triangle(const double *from, size_t from_stride, size_t n, double *to,
                          size_t to_stride)
{
    for (size_t j = 0; j < n; j++)
        memcpy(to + j * to_stride, from + j * from_stride, n * sizeof *to);
}

static void read_columns(const triangle_job *job, size_t first, size_t count, double *columns,
                         size_t stride, double *rows)
{
    const matrix_view *matrix = job->matrix;
    if (is_wide(matrix)) {
        SIMD_CALL(read_doubles)
        (matrix, tall_strip(matrix, first, count, 0), job->scale, columns, stride);
        return;
    }
    size_t n = matrix->columns;
    for (size_t top = 0; top < count; top += READ_ROWS) {
        matrix_block block = {first + top, 0, min_size(READ_ROWS, count - top), n};
        SIMD_CALL(read_doubles)(matrix, block, job->scale, rows, n);
        transpose_doubles(rows, block.rows, n, columns + top, stride);
    }
}

/* Each strip is put below the triangle so far, and the two are reduced to a new one. */
static svdimg_status reduce_group(void *argument, size_t group, void *scratch)
{
    const triangle_job *job = argument;
    size_t n = short_side(job->matrix), length = long_side(job->matrix), stride = n + job->strip;
    size_t share = divide_up(length, job->groups), end = min_size((group + 1) * share, length);
    double *columns = scratch, *work = columns + stride * n;
    for (size_t first = group * share, kept = 0; first < end; first += job->strip, kept = n) {
        size_t count = min_size(job->strip, end - first);
        read_columns(job, first, count, columns + kept, stride, work);
        reduce(columns, kept + count, n, stride, work);
    }
    copy_triangle(columns, stride, n, job->triangles + group * n, job->groups * n);
    return SVDIMG_OK;
}

svdimg_status triangle_of(svdimg_context *context, const matrix_view *matrix, double scale,
                          double *triangle)
{
    size_t n = short_side(matrix), groups = count_groups(matrix), rows = groups * n;
    triangle_job job = {matrix, scale, strip_length(matrix), groups,
                        allocate(rows + LAPACK_WORK_PER_ROW, n * sizeof(double))};
    if (!job.triangles)
        return FAIL_MEMORY(context);
    size_t scratch_bytes = (n + job.strip + LAPACK_WORK_PER_ROW) * n * sizeof(double);
    svdimg_status status = parallel_for(context, groups, scratch_bytes, reduce_group, &job);
    if (status == SVDIMG_OK) {
        if (groups > 1)
            reduce(job.triangles, rows, n, rows, job.triangles + rows * n);
        copy_triangle(job.triangles, rows, n, triangle, n);
    }
    release(job.triangles);
    return status;
}

typedef struct {
    double length;
    size_t column;
} column_length;

static int longest_first(const void *first, const void *second)
{
    const column_length *a = first, *b = second;
    if (a->length != b->length)
        return a->length > b->length ? -1 : 1;
    return a->column < b->column ? -1 : 1;
}

/* With the longest columns first, the rounding of a timestamp stays out of the columns beside it.
 */
static void sort_columns(const double *triangle, size_t n, column_length *order, double *sorted)
{
    for (size_t j = 0; j < n; j++)
        order[j] = (column_length){cblas_dnrm2((int)n, triangle + j * n, 1), j};
    qsort(order, n, sizeof *order, longest_first);
    for (size_t j = 0; j < n; j++)
        memcpy(sorted + j * n, triangle + order[j].column * n, n * sizeof *sorted);
}

svdimg_status triangle_svd(const double *triangle, size_t size, double *sigma, size_t count,
                           double *vectors)
{
    size_t square = size * size, right_size = count ? square : 1;
    size_t work_size = (count ? 5 * square : 0) + 3 * size * LAPACK_WORK_PER_ROW;
    if (work_size > INT32_MAX) /* LAPACK counts its workspace in 32 bits */
        return SVDIMG_OUT_OF_MEMORY;
    double *sorted = allocate(square + right_size + size + work_size, sizeof *sorted);
    lapack_int *indices = allocate(8 * size, sizeof *indices), n = (lapack_int)size;
    column_length *order = allocate(size, sizeof *order);
    svdimg_status status = SVDIMG_OUT_OF_MEMORY;
    if (sorted && indices && order) {
        double *right = sorted + square, *values = right + right_size;
        sort_columns(triangle, size, order, sorted);
        lapack_int info = LAPACKE_dgesdd_work(LAPACK_COL_MAJOR, count ? 'O' : 'N', n, n, sorted, n,
                                              sigma ? sigma : values, NULL, n, right, n,
                                              values + size, (lapack_int)work_size, indices);
        for (size_t k = 0; k < count; k++)
            for (size_t j = 0; j < size; j++)
                vectors[k * size + order[j].column] = right[j * size + k];
        status = info == 0 ? SVDIMG_OK : SVDIMG_NO_CONVERGENCE;
    }
    release(sorted);
    release(indices);
    release(order);
    return status;
}
