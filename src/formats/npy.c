/* Factors as NumPy's .npy files, format 1.0: a padded Python dictionary, then the numbers. */
#include "base/buffer.h"
#include "base/context.h"
#include "base/sizes.h"

#include <string.h>

enum { HEADER_BYTES = 128, TILE = 32 };

static void write_header(byte_buffer *file, const svdimg_factors *factors, int channels,
                         svdimg_npy_part part)
{
    buffer_append(file, "\x93NUMPY\1\0", 8);
    buffer_integer(file, HEADER_BYTES - 10, 2);
    buffer_printf(file, "{'descr': '%cf8', 'fortran_order': False, 'shape': (%d, ",
                  __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<', channels);
    if (part == SVDIMG_NPY_U)
        buffer_printf(file, "%zu, ", factors->rows);
    buffer_printf(file, "%zu", factors->rank);
    if (part == SVDIMG_NPY_VT)
        buffer_printf(file, ", %zu", factors->columns);
    buffer_text(file, ")}");
    buffer_printf(file, "%*s\n", (int)(HEADER_BYTES - 1 - file->size), "");
}

/* Each left vector becomes a column. Tiles keep both sides of the copy in the cache. */
static void write_columns(const svdimg_factors *factors, uint8_t *to)
{
    for (size_t top = 0; top < factors->rows; top += TILE)
        for (size_t k = 0; k < factors->rank; k++)
            for (size_t y = top; y < min_size(top + TILE, factors->rows); y++)
                memcpy(to + (y * factors->rank + k) * sizeof(double),
                       &factors->u[k * factors->rows + y], sizeof(double));
}

svdimg_status svdimg_write_npy(svdimg_context *context, const svdimg_factors *factors, int channels,
                               svdimg_npy_part part, svdimg_bytes *file)
{
    CALL(context);
    *file = (svdimg_bytes){0};
    if (channels < 1 || channels > SVDIMG_MAX_CHANNELS || (unsigned)part > SVDIMG_NPY_VT)
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "there are 1 to 3 channels, and three parts");
    for (int c = 1; c < channels; c++)
        if (factors[c].rows != factors->rows || factors[c].columns != factors->columns ||
            factors[c].rank != factors->rank)
            return FAIL(context, SVDIMG_BAD_ARGUMENT, "the channels' factors differ in shape");
    const size_t lengths[] = {factors->rows, 1, factors->columns};
    size_t each = lengths[part] * factors->rank * sizeof(double);
    TRY(context_admit(context, (double)each * channels));

    byte_buffer buffer = {0};
    write_header(&buffer, factors, channels, part);
    uint8_t *to = buffer_extend(&buffer, each * (size_t)channels);
    for (int c = 0; to && each && c < channels; c++, to += each)
        if (part == SVDIMG_NPY_U)
            write_columns(&factors[c], to);
        else
            memcpy(to, part == SVDIMG_NPY_S ? factors[c].sigma : factors[c].v, each);
    return buffer_finish(context, &buffer, file);
}
