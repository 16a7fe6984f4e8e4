#include "web/blas/cblas.h"

#include <math.h>

double cblas_dasum(int size, const double *x, int step)
{
    (void)step;
    double sum = 0;
    for (int i = 0; i < size; i++)
        sum += fabs(x[i]);
    return sum;
}

double cblas_ddot(int size, const double *x, int x_step, const double *y, int y_step)
{
    (void)x_step, (void)y_step;
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < size; i++)
        sum += x[i] * y[i];
    return sum;
}

/* The library scales its matrices, so no square overflows. */
double cblas_dnrm2(int size, const double *x, int step)
{
    return sqrt(cblas_ddot(size, x, step, x, step));
}

void cblas_daxpy(int size, double gain, const double *x, int x_step, double *y, int y_step)
{
    (void)x_step, (void)y_step;
    for (int i = 0; i < size; i++)
        y[i] += gain * x[i];
}

void cblas_dscal(int size, double gain, double *x, int step)
{
    (void)step;
    for (int i = 0; i < size; i++)
        x[i] *= gain;
}
