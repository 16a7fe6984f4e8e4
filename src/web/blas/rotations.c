/* Plane rotations: the QR method for a tridiagonal matrix, and Jacobi's for the SVD. */
#include "web/blas/cblas.h"
#include "web/blas/lapacke.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>

enum { MOST_SWEEPS = 60 };

/* The rotations so far, as columns of `size` entries. With a size of 0, none are kept. */
typedef struct {
    double *entries;
    int size, stride;
} columns_view;

static double *column_at(columns_view matrix, int index)
{
    return matrix.size ? matrix.entries + (size_t)index * (size_t)matrix.stride : matrix.entries;
}

static columns_view identity_in(double *entries, int size, int stride)
{
    for (int j = 0; j < size; j++)
        for (int i = 0; i < size; i++)
            entries[j * stride + i] = i == j;
    return (columns_view){entries, size, stride};
}

__attribute__((noinline)) static void rotate(columns_view matrix, int first, int second,
                                             double cosine, double sine)
{
    double *restrict x = column_at(matrix, first), *restrict y = column_at(matrix, second);
    for (int i = 0; i < matrix.size; i++) {
        double turned = cosine * x[i] + sine * y[i];
        y[i] = cosine * y[i] - sine * x[i];
        x[i] = turned;
    }
}

/* Rising for a sign of 1, and falling for -1. A quarter turn swaps two vectors, but for a sign. */
static void sort_values(double *values, int count, double sign, columns_view vectors)
{
    for (int i = 0; i < count; i++) {
        int next = i;
        for (int j = i + 1; j < count; j++)
            next = sign * values[j] < sign * values[next] ? j : next;
        double value = values[next];
        values[next] = values[i];
        values[i] = value;
        if (next != i)
            rotate(vectors, i, next, 0, 1);
    }
}

/* One step with Wilkinson's shift, which chases a bulge from `first` down to `last`. */
static void qr_step(double *diagonal, double *off, int first, int last, columns_view vectors)
{
    double half_gap = (diagonal[last - 1] - diagonal[last]) / 2, corner = off[last - 1];
    double shift =
        diagonal[last] - corner * corner / (half_gap + copysign(hypot(half_gap, corner), half_gap));
    double kept = diagonal[first] - shift, bulge = off[first];
    for (int k = first; k < last; k++) {
        double length = sqrt(kept * kept + bulge * bulge);
        bool turns = length > 1e-140;
        double cosine = turns ? kept / length : 1, sine = turns ? bulge / length : 0;
        if (k > first)
            off[k - 1] = length;
        double mixed = sine * (diagonal[k + 1] - diagonal[k]) + 2 * cosine * off[k];
        diagonal[k] += sine * mixed;
        diagonal[k + 1] -= sine * mixed;
        kept = off[k] = cosine * mixed - off[k];
        if (k + 1 < last) {
            bulge = sine * off[k + 1];
            off[k + 1] *= cosine;
        }
        rotate(vectors, k, k + 1, cosine, sine);
    }
}

static int diagonalise(int size, double *diagonal, double *off, columns_view vectors)
{
    double largest = 0;
    for (int i = 0; i < size; i++)
        largest = fmax(largest, fabs(diagonal[i]) + (i ? fabs(off[i - 1]) : 0));
    for (int last = size - 1, steps = 0; last > 0;) {
        int first = last;
        while (first > 0 && fabs(off[first - 1]) > DBL_EPSILON / 4 * largest)
            first--;
        if (first == last)
            last--;
        else if (steps++ < MOST_SWEEPS * size)
            qr_step(diagonal, off, first, last, vectors);
        else
            return 1;
    }
    sort_values(diagonal, size, 1, vectors);
    return 0;
}

int LAPACKE_dsterf_work(int size, double *diagonal, double *off_diagonal)
{
    return diagonalise(size, diagonal, off_diagonal, (columns_view){0});
}

int LAPACKE_dstedc_work(int order, char job, int size, double *diagonal, double *off_diagonal,
                        double *vectors, int stride, const double *work, int work_size,
                        const int *indices, int index_size)
{
    (void)order, (void)job, (void)work, (void)work_size, (void)indices, (void)index_size;
    return diagonalise(size, diagonal, off_diagonal, identity_in(vectors, size, stride));
}

/* Makes two columns orthogonal. False if they were, or if one is all but zero. */
static bool part_columns(columns_view matrix, int i, int j, columns_view vectors)
{
    const double *x = column_at(matrix, i), *y = column_at(matrix, j);
    double x_length = cblas_dnrm2(matrix.size, x, 1), y_length = cblas_dnrm2(matrix.size, y, 1);
    double overlap = cblas_ddot(matrix.size, x, 1, y, 1);
    if (fabs(overlap) <= matrix.size * DBL_EPSILON * x_length * y_length ||
        fmin(x_length, y_length) < 1e-100)
        return false;
    double ratio = (x_length - y_length) * (x_length + y_length) / (2 * overlap);
    double tangent = 1 / (ratio + copysign(hypot(1, ratio), ratio)), cosine = 1 / hypot(1, tangent);
    rotate(matrix, i, j, cosine, cosine * tangent);
    rotate(vectors, i, j, cosine, cosine * tangent);
    return true;
}

int LAPACKE_dgesdd_work(int order, char job, int rows, int columns, double *a, int stride,
                        double *sigma, const double *left, int left_stride, double *right,
                        int right_stride, const double *work, int work_size, const int *indices)
{
    (void)order, (void)left, (void)left_stride, (void)work, (void)work_size, (void)indices;
    columns_view matrix = {.size = rows, .stride = stride};
    matrix.entries = a;
    columns_view vectors = identity_in(right, job == 'N' ? 0 : columns, right_stride);
    bool turned = true;
    for (int sweep = 0; turned && sweep < MOST_SWEEPS; sweep++) {
        turned = false;
        for (int i = 0; i < columns; i++)
            for (int j = i + 1; j < columns; j++)
                turned |= part_columns(matrix, i, j, vectors);
    }
    for (int j = 0; j < columns; j++)
        sigma[j] = cblas_dnrm2(rows, column_at(matrix, j), 1);
    sort_values(sigma, columns, -1, vectors);
    /* LAPACK gives them as rows. */
    for (int j = 0; j < vectors.size; j++)
        for (int i = 0; i < j; i++) {
            double entry = column_at(vectors, j)[i];
            column_at(vectors, j)[i] = column_at(vectors, i)[j];
            column_at(vectors, i)[j] = entry;
        }
    return turned;
}
