/* The part of CBLAS that the library calls, for WebAssembly, which has none. Matrices are
 * row-major, vectors have a step of 1, and there is one thread. */
#ifndef SVDIMG_WEB_BLAS_CBLAS_H
#define SVDIMG_WEB_BLAS_CBLAS_H

typedef enum { CblasRowMajor } CBLAS_ORDER;
typedef enum { CblasNoTrans, CblasTrans } CBLAS_TRANSPOSE;
typedef enum { CblasUpper, CblasLower } CBLAS_UPLO;

double cblas_dasum(int size, const double *x, int step);
double cblas_dnrm2(int size, const double *x, int step);
double cblas_ddot(int size, const double *x, int x_step, const double *y, int y_step);
void cblas_daxpy(int size, double gain, const double *x, int x_step, double *y, int y_step);
void cblas_dscal(int size, double gain, double *x, int step);

/* c = gain a b + kept c, and the same for one triangle of a times its own transpose. */
#define GEMM_PARAMETERS(real)                                                                      \
    (CBLAS_ORDER order, CBLAS_TRANSPOSE a_form, CBLAS_TRANSPOSE b_form, int rows, int columns,     \
     int depth, real gain, const real a[], int a_stride, const real b[], int b_stride, real kept,  \
     real c[], int c_stride)
#define SYRK_PARAMETERS(real)                                                                      \
    (CBLAS_ORDER order, CBLAS_UPLO triangle, CBLAS_TRANSPOSE a_form, int size, int depth,          \
     real gain, const real a[], int a_stride, real kept, real c[], int c_stride)

void cblas_sgemm GEMM_PARAMETERS(float);
void cblas_dgemm GEMM_PARAMETERS(double);
void cblas_ssyrk SYRK_PARAMETERS(float);
void cblas_dsyrk SYRK_PARAMETERS(double);

#endif
