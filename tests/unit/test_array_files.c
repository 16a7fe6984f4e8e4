/* TIFF and NPY in the library. tests/cli checks the files against other programs. */
#include "support.h"

#include "base/random.h"
#include "base/scoped.h"
#include "stack/samples.h"

static const svdimg_format FORMATS[] = {SVDIMG_TIFF, SVDIMG_NPY};

static svdimg_stack make_noise(size_t frames, int channels, svdimg_entry_type type, uint64_t *seed)
{
    svdimg_stack stack;
    size_t width = 1 + random_bits(seed) % 90, height = 1 + random_bits(seed) % 40;
    assert_ok(svdimg_stack_create(context, frames, width, height, channels, type, &stack));
    for (size_t i = 0; i < frames * (size_t)stack.frame_stride; i++)
        ((uint8_t *)stack.data)[i] = (uint8_t)random_bits(seed);
    return stack;
}

static void assert_same_samples(const svdimg_stack *a, const svdimg_stack *b)
{
    assert_true(a->frames == b->frames && a->channels == b->channels && a->type == b->type);
    assert_true(a->width == b->width && a->height == b->height);
    for (size_t line = 0; line < a->frames * a->channels * a->height; line++) {
        size_t plane = line / a->height, frame = plane / a->channels, c = plane % a->channels;
        for (ptrdiff_t x = 0; x < (ptrdiff_t)a->width; x++)
            assert_memory_equal(channel_row(a, frame, c, line % a->height) + x * a->column_stride,
                                channel_row(b, frame, c, line % a->height) + x * b->column_stride,
                                entry_bytes(a->type));
    }
}

/* The stack is seen mirrored, so that its strides are not those of the library's own. */
static void any_stack_comes_back_bit_for_bit(void **state)
{
    (void)state;
    static const svdimg_entry_type TYPES[] = {SVDIMG_ENTRIES_UINT8, SVDIMG_ENTRIES_UINT16,
                                              SVDIMG_ENTRIES_INT16, SVDIMG_ENTRIES_FLOAT,
                                              SVDIMG_ENTRIES_DOUBLE};
    svdimg_options *options = svdimg_options_create();
    for (uint64_t trial = 0, seed = 1; trial < 120; trial++) {
        svdimg_entry_type type = TYPES[trial % 5];
        int channels = trial % 3 == 0 ? 1 : trial % 3 == 1 || !is_picture_type(type) ? 3 : 4;
        SCOPED(svdimg_stack_free) svdimg_stack stack = {0}, copy = {0};
        stack = make_noise(2 + trial % 7, channels, type, &seed);
        stack.arrangement = random_bits(&seed) % 2 ? SVDIMG_FRAMES_LAST : SVDIMG_FRAMES_FIRST;
        if (random_bits(&seed) % 2) {
            stack.data = (char *)stack.data + stack.row_stride - stack.column_stride;
            stack.column_stride = -stack.column_stride;
        }
        svdimg_options_set(options, SVDIMG_OPTION_FRAME_AXIS,
                           stack.arrangement == SVDIMG_FRAMES_LAST ? -1 : 0);
        SCOPED(svdimg_bytes_free) svdimg_bytes file = {0};
        assert_ok(svdimg_write_stack(context, &stack, FORMATS[trial % 2], 0, &file, NULL));
        assert_ok(svdimg_read_stack(context, file.data, file.size, options, &copy, NULL));
        assert_same_samples(&stack, &copy);
        assert_int_equal(svdimg_source_format(&copy.metadata, SVDIMG_PNG), FORMATS[trial % 2]);
    }
    svdimg_options_free(options);
}

static void a_stack_is_no_picture(void **state)
{
    (void)state;
    SCOPED(svdimg_stack_free)
    svdimg_stack stack = make_noise(5, 3, SVDIMG_ENTRIES_UINT8, &(uint64_t){2});
    SCOPED(svdimg_bytes_free) svdimg_bytes file = {0};
    svdimg_image image;
    assert_refused(svdimg_write_stack(context, &stack, SVDIMG_PNG, 0, &file, NULL),
                   SVDIMG_BAD_ARGUMENT, "5 frames");
    assert_ok(svdimg_write_stack(context, &stack, SVDIMG_TIFF, 0, &file, NULL));
    assert_refused(svdimg_read_image(context, file.data, file.size, &image, NULL),
                   SVDIMG_UNSUPPORTED, "5 frames");
    assert_int_equal(svdimg_file_content(context, file.data, file.size), SVDIMG_HOLDS_STACK);
    assert_int_equal(svdimg_file_content(context, file.data, 20), SVDIMG_HOLDS_UNREADABLE);
}

static svdimg_status write_and_read(svdimg_context *own, void *stack)
{
    svdimg_status status = SVDIMG_OK;
    for (size_t i = 0; i < COUNT_OF(FORMATS) && status == SVDIMG_OK; i++) {
        SCOPED(svdimg_bytes_free) svdimg_bytes file = {0};
        SCOPED(svdimg_stack_free) svdimg_stack copy = {0};
        status = svdimg_write_stack(own, stack, FORMATS[i], 0, &file, NULL);
        if (status == SVDIMG_OK)
            status = svdimg_read_stack(own, file.data, file.size, NULL, &copy, NULL);
        if (status == SVDIMG_OK)
            assert_same_samples(stack, &copy);
    }
    return status;
}

static void any_allocation_may_fail(void **state)
{
    (void)state;
    for (size_t frames = 1; frames <= 2; frames++) {
        SCOPED(svdimg_stack_free)
        svdimg_stack stack = make_noise(frames, 3, SVDIMG_ENTRIES_UINT16, &(uint64_t){3});
        stack.arrangement = frames == 1 ? SVDIMG_FRAME_ALONE : SVDIMG_FRAMES_FIRST;
        stack.has_missing = frames > 1;
        assert_ok(svdimg_metadata_add(context, stack.frame_metadata, SVDIMG_META_TEXT,
                                      "Comment\0Noise", 13));
        assert_ok(svdimg_metadata_add(context, stack.frame_metadata, SVDIMG_META_NAME, "a.tif", 5));
        assert_survives_failed_allocations(write_and_read, &stack);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_stack_comes_back_bit_for_bit),
        cmocka_unit_test(a_stack_is_no_picture),
        cmocka_unit_test(any_allocation_may_fail),
    };
    return RUN_TESTS(tests);
}
