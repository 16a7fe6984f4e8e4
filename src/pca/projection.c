#include "pca/projection.h"

#include "base/parallel.h"
#include "linalg/blas.h"

#include <cblas.h>

enum { MOST_ROWS = 256, STRIP_BYTES = 2 << 20 };

typedef struct {
    const svdimg_model *model;
    const matrix_view *data;
    size_t strip_rows;
    double *scores, *residuals;
} projection_job;

static svdimg_status project_strip(void *argument, size_t index, void *scratch)
{
    const projection_job *job = argument;
    const svdimg_model *model = job->model;
    size_t first = index * job->strip_rows,
           count = min_size(job->strip_rows, job->data->rows - first);
    int rows = (int)count, features = (int)model->features, components = (int)model->components;
    double *strip = scratch, *scores = job->scores + first * model->components;
    double per_unit = 1 / job->data->unit;
    SIMD_CALL(read_doubles)
    (job->data, (matrix_block){first, 0, count, model->features}, 1, strip, model->features);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, rows, components, features, per_unit,
                strip, features, model->directions, features, 0, scores, components);
    if (!job->residuals)
        return SVDIMG_OK;
    /* |x|^2 - |scores|^2 would cancel for the very observations that lie near the space. */
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, rows, features, components, -1, scores,
                components, model->directions, features, per_unit, strip, features);
    for (size_t i = 0; i < count; i++)
        job->residuals[first + i] = cblas_dnrm2(features, strip + i * model->features, 1);
    return SVDIMG_OK;
}

svdimg_status pca_project(svdimg_context *context, const svdimg_model *model,
                          const matrix_view *data, double *scores, double *residuals)
{
    USE_BLAS(context);
    size_t row_bytes = data->columns * sizeof(double);
    size_t rows = min_size(min_size(MOST_ROWS, data->rows), divide_up(STRIP_BYTES, row_bytes));
    return parallel_for(context, divide_up(data->rows, rows), rows * row_bytes, project_strip,
                        &(projection_job){model, data, rows, scores, residuals});
}

void svdimg_reconstruct(const svdimg_model *model, size_t observation, double *features)
{
    const double *scores = model->scores + observation * model->components;
    memset(features, 0, model->features * sizeof *features);
    for (size_t k = 0; k < model->components; k++)
        for (size_t j = 0; j < model->features; j++)
            features[j] += scores[k] * model->directions[k * model->features + j];
    for (size_t j = 0; j < model->features; j++)
        features[j] = features[j] * model->scale[j] + model->center[j];
}
