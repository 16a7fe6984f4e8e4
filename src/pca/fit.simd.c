#include "pca/fit.h"

void SIMD_NAME(pca_add_moments)(const pca_data *data, const double *strip, size_t count,
                                const double *origin, double *sums, double *squares)
{
    size_t features = data->features;
    for (size_t j = 0; data->by_feature && j < features; j++, strip += count) {
        double sum = 0, square = 0;
#pragma omp simd reduction(+ : sum, square)
        for (size_t i = 0; i < count; i++) {
            sum += strip[i] - origin[j];
            square += (strip[i] - origin[j]) * (strip[i] - origin[j]);
        }
        sums[j] += sum;
        squares[j] += square;
    }
    for (size_t i = 0; !data->by_feature && i < count; i++, strip += features) {
#pragma omp simd
        for (size_t j = 0; j < features; j++) {
            double offset = strip[j] - origin[j];
            sums[j] += offset;
            squares[j] += offset * offset;
        }
    }
}

void SIMD_NAME(pca_normalise)(const pca_data *data, const svdimg_model *model, size_t count,
                              double *restrict strip)
{
    size_t features = data->features;
    const double *center = model->center, *scale = model->scale;
    for (size_t j = 0; data->by_feature && j < features; j++, strip += count) {
        double factor = 1 / scale[j];
        for (size_t i = 0; i < count; i++)
            strip[i] = (strip[i] - center[j]) * factor;
    }
    for (size_t i = 0; !data->by_feature && i < count; i++, strip += features)
        for (size_t j = 0; j < features; j++)
            strip[j] = (strip[j] - center[j]) / scale[j];
}
