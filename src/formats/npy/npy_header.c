#include "formats/npy/npy.h"

#include <math.h>

#define SPACE " \t\r\n"
#define NATIVE_ORDER (BYTE_ORDER == BIG_ENDIAN ? '>' : '<')

/* What follows the key, which may be in either kind of quotes, and its colon. */
static byte_reader value_of(byte_reader header, const char *key)
{
    while (header.left) {
        read_run(&header, "'\"", false);
        read_bytes(&header, 1);
        byte_reader rest = header;
        if (!skip_prefix(&rest, key, strlen(key)) || !read_run(&rest, "'\"" SPACE, true).left ||
            !skip_prefix(&rest, LITERAL(":")))
            continue;
        read_run(&rest, SPACE, true);
        return rest;
    }
    return reader_of(NULL, 0);
}

/* Fails the reader unless there are digits. Stops growing long before it could overflow. */
static size_t read_decimal(byte_reader *text)
{
    byte_reader digits = read_run(text, "0123456789", true);
    size_t value = 0;
    for (size_t i = 0; i < digits.left; i++)
        value = min_size(10 * value + (size_t)(digits.data[i] - '0'), SIZE_MAX / 16);
    text->failed |= !digits.left;
    return value;
}

static svdimg_status damaged(svdimg_context *context)
{
    return FAIL(context, SVDIMG_DAMAGED, "the NPY file's header is damaged");
}

static svdimg_status read_type(svdimg_context *context, byte_reader text, npy_array *array)
{
    bool is_list = starts_with(text, LITERAL("["));
    read_bytes(&text, 1);
    byte_reader order = read_run(&text, "<>|=", true);
    array->kind = (char)read_little_endian(&text, 1);
    const char *refused = is_list || array->kind == 'V'           ? "records"
                          : array->kind == 'O'                    ? "Python objects"
                          : array->kind == 'c'                    ? "complex numbers"
                          : is_among((uint8_t)array->kind, "SUa") ? "strings"
                          : is_among((uint8_t)array->kind, "Mm")  ? "dates or times"
                          : starts_with(text, LITERAL("16"))      ? "long doubles"
                                                                  : NULL;
    if (refused)
        return FAIL(context, SVDIMG_UNSUPPORTED,
                    "an NPY array of %s is not read; save one of plain real numbers", refused);
    size_t bytes = array->bytes = read_decimal(&text);
    array->swapped = order.left && is_among(order.data[0], "<>") && order.data[0] != NATIVE_ORDER;
    bool is_known = is_among((uint8_t)array->kind, bytes == 1 ? "bui" : "uif") &&
                    (bytes == 1 || bytes == 2 || bytes == 4 || bytes == 8);
    return is_known ? SVDIMG_OK : damaged(context);
}

static svdimg_status read_shape(svdimg_context *context, byte_reader text, npy_array *array)
{
    if (!skip_prefix(&text, LITERAL("(")))
        return damaged(context);
    /* Python 2 wrote an L behind each number. */
    for (read_run(&text, SPACE, true); !skip_prefix(&text, LITERAL(")"));
         read_run(&text, "L," SPACE, true)) {
        size_t length = read_decimal(&text);
        if (text.failed)
            return damaged(context);
        if (array->axes == NPY_MAX_AXES)
            return FAIL(context, SVDIMG_OVER_LIMIT, "the array has over %d axes", NPY_MAX_AXES);
        if (!length)
            return FAIL(context, SVDIMG_DAMAGED, "the array is empty");
        array->shape[array->axes++] = length;
    }
    return SVDIMG_OK;
}

svdimg_status npy_parse(svdimg_context *context, byte_reader file, npy_array *array)
{
    *array = (npy_array){0};
    read_bytes(&file, sizeof NPY_SIGNATURE - 1);
    uint64_t version = read_big_endian(&file, 2) >> 8;
    if (version > 3)
        return FAIL(context, SVDIMG_UNSUPPORTED, "NPY files of version %d are not read",
                    (int)version);
    byte_reader header = read_part(&file, read_little_endian(&file, version == 1 ? 2 : 4));
    if (header.failed)
        return FAIL(context, SVDIMG_DAMAGED, "the NPY file is cut off in its header");
    TRY(read_type(context, value_of(header, "descr"), array));
    TRY(read_shape(context, value_of(header, "shape"), array));
    byte_reader order = value_of(header, "fortran_order");
    bool first_is_fastest = starts_with(order, LITERAL("True"));
    if (!first_is_fastest && !starts_with(order, LITERAL("False")))
        return damaged(context);
    size_t size = array->bytes;
    for (size_t i = 0; i < array->axes; i++) {
        size_t axis = first_is_fastest ? i : array->axes - 1 - i;
        array->strides[axis] = size;
        if (__builtin_mul_overflow(size, array->shape[axis], &size))
            size = SIZE_MAX;
    }
    array->entries = read_bytes(&file, size);
    array->size = size;
    array->trailer = file;
    return array->entries ? SVDIMG_OK
                          : FAIL(context, SVDIMG_DAMAGED,
                                 "the NPY file is cut off before the end of its array");
}

static double half_float(uint64_t bits)
{
    int exponent = (int)(bits >> 10 & 31);
    double fraction = (double)(bits & 1023);
    double size = exponent == 31 ? (fraction > 0 ? NAN : INFINITY)
                  : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                 : ldexp(fraction, -24);
    return bits >> 15 ? -size : size;
}

double npy_number(const npy_array *array, size_t offset)
{
    byte_reader entry = reader_of(array->entries + offset, array->bytes);
    union {
        uint64_t bits;
        double value;
    } wide = {array->swapped == (BYTE_ORDER == BIG_ENDIAN)
                  ? read_little_endian(&entry, array->bytes)
                  : read_big_endian(&entry, array->bytes)};
    union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)wide.bits};
    uint64_t sign = UINT64_C(0x80) << 8 * ((array->bytes - 1) % 8);
    if (array->kind == 'f')
        return array->bytes == 8   ? wide.value
               : array->bytes == 4 ? narrow.value
                                   : half_float(wide.bits);
    return array->kind == 'i' ? (double)(int64_t)((wide.bits ^ sign) - sign) : (double)wide.bits;
}

uint8_t *npy_append(byte_buffer *file, svdimg_entry_type type, size_t axes, const size_t *shape)
{
    enum { ALIGNMENT = 64, SIZE_AT = 8, TEXT_AT = 10 };
    size_t size = entry_bytes(type);
    buffer_append(file, NPY_SIGNATURE "\1\0\0", TEXT_AT);
    buffer_printf(file, "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (",
                  size == 1 ? '|' : NATIVE_ORDER, NPY_KINDS[type], size);
    for (size_t i = 0; i < axes; i++) {
        buffer_printf(file, "%s%zu%s", i ? ", " : "", shape[i], axes == 1 ? "," : "");
        size *= shape[i];
    }
    buffer_text(file, ")}");
    buffer_printf(file, "%*s\n", (int)(ALIGNMENT - 1 - file->size % ALIGNMENT), "");
    for (size_t i = 0; i < 2 && !file->failed; i++)
        file->data[SIZE_AT + i] = (uint8_t)((file->size - TEXT_AT) >> 8 * i);
    return buffer_extend(file, size);
}
