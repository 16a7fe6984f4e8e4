#include "container/container.h"

#include "base/context.h"
#include "base/sizes.h"
#include "container/exact_samples.h"
#include "image/errors.h"
#include "image/image.h"

static const char HEADER_TAG[] = "HEAD";
static const char *const PART_TAGS[PARTS] = {"FACT", "RESI", "EXAC", "ALPH", "meta"};
static const chunk_list PICTURE_CHUNKS = {PART_TAGS, PARTS};

enum {
    FLAG_COLOUR = 1 << 0,
    FLAG_DEEP = 1 << 1,
    FLAG_LOSSLESS = 1 << 2,
    FLAG_ROTATED = 1 << 3,
    FLAG_GREY_AS_COLOUR = 1 << 4,
    FLAG_CONES = 1 << 5,
    KNOWN_FLAGS = (1 << 6) - 1,
};

bool svdimg_is_container(const void *data, size_t size)
{
    return chunks_have_magic(data, size, &CONTAINER);
}

bool holds_stack(const void *data, size_t size)
{
    return svdimg_is_container(data, size) && size >= MAGIC_BYTES + 1 + TAG_BYTES &&
           memcmp((const char *)data + MAGIC_BYTES + 1, STACK_TAG, TAG_BYTES) == 0;
}

static void write_header(byte_buffer *body, const container_header *header)
{
    const svdimg_image *shape = &header->shape;
    buffer_integer(body, shape->width, 2);
    buffer_integer(body, shape->height, 2);
    buffer_integer(body,
                   (shape->channels > 1 ? FLAG_COLOUR : 0u) | (shape->depth > 8 ? FLAG_DEEP : 0u) |
                       (header->lossless ? FLAG_LOSSLESS : 0u) |
                       (header->colour.rotated ? FLAG_ROTATED : 0u) |
                       (header->colour.cones ? FLAG_CONES : 0u) |
                       (header->grey_as_colour ? FLAG_GREY_AS_COLOUR : 0u),
                   1);
    buffer_integer(body, header->patch_size, 1);
    for (int c = 0; c < shape->channels; c++) {
        buffer_varint(body, header->ranks[c]);
        buffer_integer(body, (uint64_t)header->colour.offsets[c], sample_bytes(shape->depth));
        for (int i = 0; header->colour.rotated && i < 3; i++)
            buffer_integer(body, (uint64_t)header->colour.axes[c][i] + AXIS_UNIT, 1);
    }
    if (header->colour.cones)
        buffer_varint(body, (uint64_t)(sample_peak(shape->depth) - header->colour.black));
}

static svdimg_status read_header(svdimg_context *context, byte_reader body,
                                 container_header *header)
{
    svdimg_image *shape = &header->shape;
    shape->width = (size_t)read_little_endian(&body, 2);
    shape->height = (size_t)read_little_endian(&body, 2);
    uint64_t flags = read_little_endian(&body, 1);
    shape->channels = flags & FLAG_COLOUR ? 3 : 1;
    shape->depth = flags & FLAG_DEEP ? 16 : 8;
    header->lossless = flags & FLAG_LOSSLESS;
    header->colour.rotated = flags & FLAG_ROTATED;
    header->grey_as_colour = flags & FLAG_GREY_AS_COLOUR;
    size_t side = header->patch_size = (size_t)read_little_endian(&body, 1);
    header->layout = side ? SVDIMG_LAYOUT_PATCH : SVDIMG_LAYOUT_WHOLE;
    bool valid =
        flags <= KNOWN_FLAGS && (side == 0 || side == 8 || side == 16) &&
        (shape->channels == 3 || !header->colour.rotated) &&
        (!header->grey_as_colour || (header->version >= 2 && side && shape->channels == 1));
    for (int c = 0; c < shape->channels; c++) {
        header->ranks[c] = read_varint(&body);
        valid = valid &&
                header->ranks[c] <= (side ? side * side : min_size(shape->width, shape->height));
        header->colour.offsets[c] = (int)read_little_endian(&body, sample_bytes(shape->depth));
        for (int i = 0; header->colour.rotated && i < 3; i++)
            header->colour.axes[c][i] = (int)read_little_endian(&body, 1) - AXIS_UNIT;
    }
    if ((header->colour.cones = flags & FLAG_CONES)) {
        size_t peak = (size_t)sample_peak(shape->depth), below_peak = read_varint(&body);
        valid = valid && header->version >= 2 && side && header->colour.rotated &&
                below_peak <= 2 * peak;
        header->colour.black = (int)peak - (int)min_size(below_peak, 2 * peak);
    }
    if (!valid || body.failed || body.left)
        return FAIL(context, SVDIMG_DAMAGED, "the container's header is damaged");
    TRY(image_check_size(context, shape->width, shape->height));
    image_note_samples(context, header->grey_as_colour ? 3 : shape->channels, shape->depth);
    for (int c = 0; !side && c < shape->channels; c++)
        context->first_picture.rank = max_size(context->first_picture.rank, header->ranks[c]);
    return SVDIMG_OK;
}

svdimg_status container_write(svdimg_context *context, const container *contents,
                              svdimg_bytes *file)
{
    byte_buffer bytes = {0}, header = {0};
    file_kind kind = CONTAINER;
    kind.version = contents->header.version;
    chunks_write_start(&bytes, &kind);
    write_header(&header, &contents->header);
    chunk_write(&bytes, HEADER_TAG, &header);
    buffer_free(&header);
    chunks_write_parts(&bytes, PICTURE_CHUNKS, contents->parts, contents->chunks);
    chunks_write_end(&bytes);
    return buffer_finish(context, &bytes, file);
}

/* So that svdimg_last_shortage() knows the picture's size even from the start of a file. */
static void note_shape(svdimg_context *context, byte_reader start)
{
    chunk first;
    read_bytes(&start, MAGIC_BYTES + 1);
    if (chunk_next(&start, &first) && chunk_is(&first, HEADER_TAG))
        read_header(context, first.body, &(container_header){.version = CONTAINER.version});
}

svdimg_status container_read(svdimg_context *context, const void *data, size_t size,
                             container *contents)
{
    *contents = (container){0};
    note_shape(context, reader_of(data, size));
    byte_reader chunks;
    TRY(chunks_open(context, data, size, &CONTAINER, &chunks));
    if (holds_stack(data, size))
        return FAIL(context, SVDIMG_BAD_ARGUMENT,
                    "this file holds a stack, not one picture's layers");
    chunk header;
    if (!chunk_next(&chunks, &header) || !chunk_is(&header, HEADER_TAG))
        return FAIL(context, SVDIMG_DAMAGED, "the container has no header");
    contents->header.version = ((const uint8_t *)data)[MAGIC_BYTES];
    contents->chunks = chunks;
    TRY(chunks_read_parts(context, chunks, PICTURE_CHUNKS, contents->parts));
    bool has_samples = contents->parts[PART_SAMPLES].left > 0;
    if (has_samples && contents->header.version < 2)
        return FAIL_DAMAGED(context);
    bool needs_factors =
        !has_samples || contents->parts[PART_RESIDUAL].left || contents->parts[PART_ALPHA].left;
    if (needs_factors && !contents->parts[PART_FACTORS].left)
        return FAIL(context, SVDIMG_DAMAGED, "the container has no factors");
    TRY(read_header(context, header.body, &contents->header));
    if (!contents->parts[PART_FACTORS].left)
        contents->header.layout = SVDIMG_LAYOUT_EXACT;
    return SVDIMG_OK;
}

bool container_has_alpha(const container *contents)
{
    return contents->parts[PART_ALPHA].left || samples_have_alpha(contents->parts[PART_SAMPLES]);
}

svdimg_info container_info(const container *contents, size_t file_size)
{
    const container_header *header = &contents->header;
    svdimg_info info = {
        .version = header->version,
        .width = header->shape.width,
        .height = header->shape.height,
        .channels = header->grey_as_colour ? 3 : header->shape.channels,
        .depth = header->shape.depth,
        .alpha = container_has_alpha(contents),
        .layout = header->layout,
        .patch_size = header->patch_size,
        .lossless = header->lossless,
        .bytes = file_size,
        .factor_bytes = contents->parts[PART_FACTORS].left,
        .residual_bytes = contents->parts[PART_RESIDUAL].left + contents->parts[PART_SAMPLES].left,
        .alpha_bytes = contents->parts[PART_ALPHA].left,
        .metadata_bytes = contents->parts[PART_METADATA].left,
    };
    info.framing_bytes = file_size - info.factor_bytes - info.residual_bytes - info.alpha_bytes -
                         info.metadata_bytes;
    /* Each plane's matrix. */
    size_t side = header->patch_size, layers = 0;
    size_t rows = side ? divide_up(info.height, side) * divide_up(info.width, side) : info.height;
    size_t columns = side ? side * side : info.width;
    for (int c = 0; c < info.channels; c++) {
        layers += info.ranks[c] = header->ranks[c];
        info.rank = max_size(info.rank, info.ranks[c]);
    }
    info.storage_ratio =
        stored_numbers(layers, rows, columns) / ((double)(rows * columns) * info.channels);
    return info;
}
