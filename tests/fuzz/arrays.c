#include "arrays.h"

#include "stack/samples.h"

#include <string.h>

static void require_same_samples(const svdimg_stack *a, const svdimg_stack *b)
{
    REQUIRE(a->type == b->type && band_count(a) == band_count(b));
    REQUIRE(a->width == b->width && a->height == b->height);
    for (size_t line = 0; line < band_count(a) * a->height; line++)
        for (ptrdiff_t x = 0; x < (ptrdiff_t)a->width; x++)
            REQUIRE(!memcmp(band_row(a, line / a->height, line % a->height) + x * a->column_stride,
                            band_row(b, line / a->height, line % a->height) + x * b->column_stride,
                            entry_bytes(a->type)));
}

static void write_and_read(svdimg_context *context, const svdimg_stack *stack, svdimg_format format)
{
    svdimg_bytes file;
    svdimg_stack copy = {0};
    svdimg_status status = svdimg_write_stack(context, stack, format, 0, &file, NULL);
    if (status == SVDIMG_OK)
        status = svdimg_read_stack(context, file.data, file.size, NULL, &copy, NULL);
    /* A kept tag may claim further frames, and an array of pages of bands has too many axes. */
    REQUIRE(status == SVDIMG_OK || status == SVDIMG_OVER_LIMIT ||
            (status == SVDIMG_UNSUPPORTED && file.data));
    if (status == SVDIMG_OK && format == SVDIMG_TIFF)
        require_same_samples(stack, &copy);
    svdimg_stack_free(&copy);
    svdimg_bytes_free(&file);
}

void fuzz_array_file(const uint8_t *data, size_t size)
{
    enum { MOST_SAMPLES_TO_WRITE = 1 << 14 };
    fuzz_picture(data, size);
    svdimg_context *context = fuzz_context();
    svdimg_stack stack;
    svdimg_table table = {0};
    svdimg_content content = svdimg_file_content(context, data, size);
    if (content == SVDIMG_HOLDS_MATRIX &&
        svdimg_read_table(context, data, size, &table) == SVDIMG_OK)
        REQUIRE(table.rows && isfinite(table.values[table.rows * table.columns - 1]));
    if (svdimg_read_stack(context, data, size, NULL, &stack, NULL) != SVDIMG_OK) {
        REQUIRE(*svdimg_message(context) && !strchr(svdimg_message(context), '\n') && !stack.data);
    } else if (content != SVDIMG_HOLDS_OTHER &&
               band_count(&stack) * stack.width * stack.height <= MOST_SAMPLES_TO_WRITE) {
        REQUIRE(content != SVDIMG_HOLDS_UNREADABLE);
        write_and_read(context, &stack, SVDIMG_TIFF);
        write_and_read(context, &stack, SVDIMG_NPY);
    }
    svdimg_table_free(&table);
    svdimg_stack_free(&stack);
    svdimg_context_free(context);
}
