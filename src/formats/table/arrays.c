#include "formats/table/arrays.h"

#include "base/scoped.h"
#include "formats/npy/npy.h"
#include "formats/tiff/tiff.h"

bool is_array_file(const void *data, size_t size)
{
    return is_npy(reader_of(data, size)) || is_tiff(reader_of(data, size));
}

static svdimg_status create_table(svdimg_context *context, size_t rows, size_t columns,
                                  svdimg_table *table)
{
    enum { NAME_BYTES = 32 };
    size_t each = sizeof(char *) + NAME_BYTES;
    TRY(context_admit(context, ((double)rows * sizeof(double) + (double)each) * (double)columns));
    *table = (svdimg_table){rows, columns, allocate(rows * columns, sizeof(double)),
                            .first_line = 1, .storage = allocate(columns, each)};
    if (!table->values || !table->storage)
        return FAIL_MEMORY(context);
    table->names = table->storage;
    char *name = (char *)(table->names + columns);
    for (size_t column = 0; column < columns; column++, name += NAME_BYTES) {
        snprintf(name, NAME_BYTES, "column %zu", column + 1);
        table->names[column] = name;
    }
    return SVDIMG_OK;
}

#define STACK_HINT "svdimg pca bands and pca images take a stack"

/* Any type of number will do here. One axis is a column. */
static svdimg_status read_npy(svdimg_context *context, byte_reader file, svdimg_table *table)
{
    npy_array array;
    TRY(npy_parse(context, file, &array));
    if (array.axes > 2)
        return FAIL(context, SVDIMG_UNSUPPORTED, "an array of %zu axes is no matrix; " STACK_HINT,
                    array.axes);
    TRY(create_table(context, max_size(array.shape[0], 1), max_size(array.shape[1], 1), table));
    double *value = table->values;
    for (size_t row = 0; row < table->rows; row++)
        for (size_t column = 0; column < table->columns; column++)
            *value++ = npy_number(&array, row * array.strides[0] + column * array.strides[1]);
    return SVDIMG_OK;
}

static svdimg_status read_tiff(svdimg_context *context, byte_reader file, svdimg_table *table,
                               double *mark)
{
    SCOPED(svdimg_stack_free) svdimg_stack stack = {0};
    TRY(svdimg_read_stack(context, file.data, file.left, NULL, &stack, NULL));
    if (band_count(&stack) > 1)
        return FAIL(context, SVDIMG_UNSUPPORTED, "a TIFF of %zu planes is no matrix; " STACK_HINT,
                    band_count(&stack));
    TRY(create_table(context, stack.height, stack.width, table));
    for (size_t y = 0; y < stack.height; y++)
        read_band_row(&stack, 0, y, table->values + y * stack.width);
    *mark = missing_mark(&stack);
    return SVDIMG_OK;
}

svdimg_status read_array_table(svdimg_context *context, const void *data, size_t size,
                               svdimg_table *table)
{
    byte_reader file = reader_of(data, size);
    SCOPED(svdimg_table_free) svdimg_table made = {0};
    double mark = NAN;
    TRY(is_npy(file) ? read_npy(context, file, &made) : read_tiff(context, file, &made, &mark));
    for (size_t i = 0; i < made.rows * made.columns; i++)
        if (is_missing(made.values[i], mark))
            return FAIL(context, SVDIMG_DAMAGED,
                        "row %zu, column %zu is missing (%g); fill the gaps, or cut them away",
                        i / made.columns + 1, i % made.columns + 1, made.values[i]);
    *table = TAKE(made);
    return SVDIMG_OK;
}
