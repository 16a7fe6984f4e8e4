/* The part of LAPACKE that the library calls, in the one form that it calls each. Matrices are
 * column-major. The methods are the plain ones of the textbooks, which do for a lab's sizes. */
#ifndef SVDIMG_WEB_BLAS_LAPACKE_H
#define SVDIMG_WEB_BLAS_LAPACKE_H

typedef int lapack_int;

enum { LAPACK_COL_MAJOR };

/* Of the lower triangle. */
int LAPACKE_dsytrd_work(int order, char triangle, int size, double *a, int stride, double *diagonal,
                        double *off_diagonal, double *scales, double *work, int work_size);

/* Multiplies from the right, by the transpose. */
int LAPACKE_dormtr_work(int order, char side, char triangle, char form, int rows, int columns,
                        const double *a, int a_stride, const double *scales, double *c,
                        int c_stride, const double *work, int work_size);

/* With no more columns than rows, and a reflector for each column. */
int LAPACKE_dgeqrf_work(int order, int rows, int columns, double *a, int stride, double *scales,
                        const double *work, int work_size);
int LAPACKE_dorgqr_work(int order, int rows, int columns, int reflectors, double *a, int stride,
                        const double *scales, const double *work, int work_size);

int LAPACKE_dsterf_work(int size, double *diagonal, double *off_diagonal);

/* The tridiagonal matrix's own vectors. */
int LAPACKE_dstedc_work(int order, char job, int size, double *diagonal, double *off_diagonal,
                        double *vectors, int stride, const double *work, int work_size,
                        const int *indices, int index_size);

/* Of a square matrix: the values and, unless the job is 'N', the right vectors alone. */
int LAPACKE_dgesdd_work(int order, char job, int rows, int columns, double *a, int stride,
                        double *sigma, const double *left, int left_stride, double *right,
                        int right_stride, const double *work, int work_size, const int *indices);

#endif
