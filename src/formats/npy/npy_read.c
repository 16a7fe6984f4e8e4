/* An NPY file's array as a stack. */
#include "formats/npy/npy.h"

#include "base/parallel.h"
#include "base/scoped.h"
#include "formats/common/strips.h"

static svdimg_status choose_type(svdimg_context *context, const npy_array *array,
                                 svdimg_entry_type *type)
{
    for (*type = SVDIMG_ENTRIES_UINT8; *type <= SVDIMG_ENTRIES_DOUBLE; ++*type)
        if (*type != SVDIMG_ENTRIES_INT8 && NPY_KINDS[*type] == array->kind &&
            entry_bytes(*type) == array->bytes)
            return SVDIMG_OK;
    return FAIL(context, SVDIMG_UNSUPPORTED,
                "%zu-bit %s samples are not read; save them as " SAMPLE_TYPES, 8 * array->bytes,
                array->kind == 'b'   ? "boolean"
                : array->kind == 'u' ? "unsigned"
                : array->kind == 'i' ? "signed"
                                     : "floating-point");
}

/* A task has a few rows of every plane. Unless rows are contiguous it goes by narrow blocks, so
 * that neighbours in the file are read together whichever axis they lie along. */
enum { STRIP_ROWS = 16, BLOCK_WIDTH = 32 };

static svdimg_status copy_strip(void *stacks, size_t index, void *scratch)
{
    (void)scratch;
    const svdimg_stack *from = stacks, *to = from + 1;
    size_t block = from->column_stride == to->column_stride ? to->width : BLOCK_WIDTH;
    strip_span strip = strip_at(plan_strips(to->height, STRIP_ROWS), index);
    for (size_t x = 0; x < to->width; x += block)
        for (size_t frame = 0; frame < to->frames; frame++)
            for (size_t c = 0; c < (size_t)to->channels; c++)
                for (size_t y = strip.top; y < strip.end; y++)
                    copy_entries(
                        channel_row(to, frame, c, y) + (ptrdiff_t)x * to->column_stride,
                        to->column_stride,
                        channel_row(from, frame, c, y) + (ptrdiff_t)x * from->column_stride,
                        from->column_stride, min_size(block, to->width - x), entry_bytes(to->type));
    return SVDIMG_OK;
}

svdimg_status npy_read_stack(svdimg_context *context, const npy_array *array,
                             const svdimg_options *options, svdimg_stack *stack)
{
    svdimg_array numbers = {(void *)array->entries, .axes = (int)array->axes};
    TRY(choose_type(context, array, &numbers.type));
    for (size_t i = 0; i < min_size(array->axes, SVDIMG_MAX_AXES); i++) {
        numbers.shape[i] = array->shape[i];
        numbers.strides[i] = (ptrdiff_t)array->strides[i];
    }
    /* Entries that can't be read where they lie are put right in a copy, which the stack keeps. */
    SCOPED_BLOCK void *native = NULL;
    if (array->swapped || (uintptr_t)array->entries % array->bytes) {
        if (!(native = allocate(array->size, 1)))
            return FAIL_MEMORY(context);
        numbers.data = memcpy(native, array->entries, array->size);
        swap_entries(native, array->swapped ? array->size / array->bytes : 0, array->bytes);
    }
    svdimg_stack stacks[2];
    svdimg_status status = svdimg_stack_from_array(context, &numbers, options, &stacks[0]);
    if (status != SVDIMG_OK)
        return status == SVDIMG_BAD_ARGUMENT ? SVDIMG_UNSUPPORTED : status;
    *stack = stacks[0];
    if (native) {
        stack->storage = TAKE(native);
        return SVDIMG_OK;
    }
    TRY(stack_allocate(context, stack));
    stacks[1] = *stack;
    return parallel_for(context, divide_up(stack->height, STRIP_ROWS), 0, copy_strip, stacks);
}
