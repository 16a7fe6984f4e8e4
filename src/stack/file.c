#include "stack/file.h"

#include "base/context.h"

static const char *const PART_TAGS[STACK_PARTS] = {"GRPS", "LEVL", "MEND", "GAPS", "ALPH", "meta"};
static const chunk_list STACK_CHUNKS = {PART_TAGS, STACK_PARTS};

enum {
    FLAG_LOSSLESS = 1 << 0,
    FLAG_OWN_SPANS = 1 << 1,
    FLAG_MISSING = 1 << 2,
    KNOWN_FLAGS = (1 << 3) - 1,
};

/* Both kinds of processor that svdimg runs on are little-endian, as the file is. */
static void append_sample(byte_buffer *body, svdimg_entry_type type, double sample)
{
    _Alignas(double) char entry[sizeof(double)];
    SIMD_CALL(store_run)(&sample, 1, type, entry);
    buffer_append(body, entry, entry_bytes(type));
}

static double read_sample(byte_reader *body, svdimg_entry_type type)
{
    matrix_view entry = matrix_of(read_bytes(body, entry_bytes(type)), type, 1, 1);
    double sample = 0;
    if (entry.entries)
        SIMD_CALL(read_doubles)(&entry, (matrix_block){0, 0, 1, 1}, 1, &sample, 0);
    return sample;
}

void append_double(byte_buffer *body, double number)
{
    append_sample(body, SVDIMG_ENTRIES_DOUBLE, number);
}

double read_double(byte_reader *body)
{
    return read_sample(body, SVDIMG_ENTRIES_DOUBLE);
}

void append_span(byte_buffer *spans, svdimg_entry_type type, span limits)
{
    append_sample(spans, type, limits.low);
    append_sample(spans, type, limits.high);
}

span span_of_frame(const stack_file *contents, size_t frame)
{
    svdimg_entry_type type = contents->shape.type;
    byte_reader spans = contents->spans;
    read_bytes(&spans, contents->has_own_spans ? frame * 2 * entry_bytes(type) : 0);
    double low = read_sample(&spans, type);
    return (span){low, read_sample(&spans, type)};
}

static void write_header(byte_buffer *body, const stack_file *contents)
{
    const svdimg_stack *shape = &contents->shape;
    buffer_integer(body, shape->width, 2);
    buffer_integer(body, shape->height, 2);
    buffer_integer(body, shape->frames, 2);
    buffer_integer(body, (uint64_t)shape->channels, 1);
    buffer_integer(body, shape->type, 1);
    buffer_integer(body, shape->arrangement, 1);
    buffer_integer(body,
                   (contents->lossless ? FLAG_LOSSLESS : 0u) |
                       (contents->has_own_spans ? FLAG_OWN_SPANS : 0u) |
                       (shape->has_missing ? FLAG_MISSING : 0u),
                   1);
    if (shape->has_missing)
        append_double(body, shape->missing);
    buffer_append(body, contents->spans.data, contents->spans.left);
}

static svdimg_status damaged_header(svdimg_context *context)
{
    return FAIL(context, SVDIMG_DAMAGED, "the container's header is damaged");
}

static svdimg_status read_header(svdimg_context *context, byte_reader body, stack_file *contents)
{
    svdimg_stack *shape = &contents->shape;
    shape->width = (size_t)read_little_endian(&body, 2);
    shape->height = (size_t)read_little_endian(&body, 2);
    shape->frames = (size_t)read_little_endian(&body, 2);
    shape->channels = (int)read_little_endian(&body, 1);
    shape->type = (svdimg_entry_type)read_little_endian(&body, 1);
    shape->arrangement = (svdimg_arrangement)read_little_endian(&body, 1);
    uint64_t flags = read_little_endian(&body, 1);
    contents->lossless = flags & FLAG_LOSSLESS;
    contents->has_own_spans = flags & FLAG_OWN_SPANS;
    if ((shape->has_missing = flags & FLAG_MISSING))
        shape->missing = read_double(&body);
    contents->spans = body;
    svdimg_status status = stack_check_shape(context, shape);
    if (status == SVDIMG_BAD_ARGUMENT || flags > KNOWN_FLAGS || body.failed)
        return damaged_header(context);
    TRY(status);
    size_t spans = contents->has_own_spans ? shape->frames : 1;
    bool valid = body.left == spans * 2 * entry_bytes(shape->type);
    for (size_t frame = 0; valid && frame < spans; frame++) {
        span limits = span_of_frame(contents, frame);
        valid = limits.low <= limits.high && isfinite(limits.high - limits.low);
    }
    return valid ? SVDIMG_OK : damaged_header(context);
}

svdimg_status stack_file_write(svdimg_context *context, const stack_file *contents,
                               svdimg_bytes *file)
{
    byte_buffer bytes = {0}, header = {0};
    chunks_write_start(&bytes, &CONTAINER);
    write_header(&header, contents);
    chunk_write(&bytes, STACK_TAG, &header);
    buffer_free(&header);
    chunks_write_parts(&bytes, STACK_CHUNKS, contents->parts, contents->chunks);
    chunks_write_end(&bytes);
    return buffer_finish(context, &bytes, file);
}

svdimg_status stack_file_read(svdimg_context *context, const void *data, size_t size,
                              stack_file *contents)
{
    *contents = (stack_file){0};
    TRY(chunks_open(context, data, size, &CONTAINER, &contents->chunks));
    chunk header;
    if (!chunk_next(&contents->chunks, &header) || ((const uint8_t *)data)[MAGIC_BYTES] < 2)
        return damaged_header(context);
    TRY(read_header(context, header.body, contents));
    TRY(chunks_read_parts(context, contents->chunks, STACK_CHUNKS, contents->parts));
    const byte_reader *parts = contents->parts;
    if (!parts[STACK_GROUPS].left == !parts[STACK_LEVELS].left ||
        (parts[STACK_LEVELS].left && (parts[STACK_GAPS].left || contents->has_own_spans)) ||
        (parts[STACK_MENDS].left && (parts[STACK_LEVELS].left || contents->has_own_spans)) ||
        (parts[STACK_ALPHA].left > 0) != stack_has_alpha(&contents->shape))
        return FAIL(context, SVDIMG_DAMAGED, "the container lacks a part, or has one too many");
    return SVDIMG_OK;
}
