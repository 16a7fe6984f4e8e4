/* A whole-layout file's layers, as factors of each channel. */
#include "base/context.h"
#include "image/image.h"
#include "linalg/factors.h"
#include "whole/decoder.h"
#include "whole/first_layers.h"

#include <math.h>

/* Copies a vector times the sign, and returns its length. NULL stands for all ones. */
static double copy_vector(const float *from, size_t length, double sign, double *to)
{
    double squares = 0;
    for (size_t i = 0; i < length; i++) {
        to[i] = sign * (from ? from[i] : 1);
        squares += to[i] * to[i];
    }
    return sqrt(squares);
}

static void set_layer(svdimg_factors *factors, size_t k, double weight, const float *left,
                      const float *right)
{
    factors->sigma[k] =
        fabs(weight) *
        copy_vector(left, factors->rows, copysign(1, weight), factors->u + k * factors->rows) *
        copy_vector(right, factors->columns, 1, factors->v + k * factors->columns);
}

static svdimg_status gather_channel(svdimg_context *context, const container_header *header,
                                    const layer_stack *planes, int c, svdimg_factors *factors)
{
    const colour_axes *colour = &header->colour;
    const size_t *ranks = header->ranks;
    bool has_offset = colour->offsets[0] || colour->offsets[1] || colour->offsets[2];
    size_t rank = colour->rotated ? ranks[0] + ranks[1] + ranks[2]
                                  : max_size(ranks[0], max_size(ranks[1], ranks[2]));
    TRY(factors_create(context, header->shape.height, header->shape.width, rank + has_offset,
                       factors));
    double peak = sample_peak(header->shape.depth);
    size_t next = 0;
    if (has_offset)
        set_layer(factors, next++, colour->offsets[c] / peak, NULL, NULL);
    for (int p = 0; p < header->shape.channels; p++) {
        double weight = axis_weight(colour, p, c);
        for (size_t k = 0; k < planes[p].rank && (colour->rotated || p == c); k++)
            set_layer(factors, next++, weight / peak, layer_vector(&planes[p], LEFT, k),
                      layer_vector(&planes[p], RIGHT, k));
    }
    factors_normalise(factors);
    return SVDIMG_OK;
}

svdimg_status svdimg_stored_factors(svdimg_context *context, const void *data, size_t size,
                                    size_t rank, svdimg_factors factors[SVDIMG_MAX_CHANNELS])
{
    CALL(context);
    memset(factors, 0, SVDIMG_MAX_CHANNELS * sizeof *factors);
    container contents;
    TRY(container_read(context, data, size, &contents));
    whole_factors stored;
    layer_stack planes[SVDIMG_MAX_CHANNELS] = {0};
    svdimg_status status = read_first_layers(context, &contents, rank, &stored);
    if (status == SVDIMG_OK)
        status = whole_dequantise(context, &stored, planes);
    for (int c = 0; c < contents.header.shape.channels && status == SVDIMG_OK; c++)
        status = gather_channel(context, &contents.header, planes, c, &factors[c]);
    for (int c = 0; c < SVDIMG_MAX_CHANNELS; c++) {
        layers_free(&planes[c]);
        if (status != SVDIMG_OK)
            svdimg_factors_free(&factors[c]);
    }
    whole_factors_free(&stored);
    return status;
}
