#include "container/chunks.h"

#include "base/context.h"

#include <libdeflate.h>
#include <string.h>

enum { CHECKSUM_BYTES = 4 };

static const char END_TAG[] = "DONE";

void chunks_write_start(byte_buffer *file, const file_kind *kind)
{
    buffer_append(file, kind->magic, MAGIC_BYTES);
    buffer_integer(file, kind->version, 1);
}

void chunk_write(byte_buffer *file, const char *tag, const byte_buffer *body)
{
    buffer_append(file, tag, TAG_BYTES);
    buffer_varint(file, body->size);
    buffer_append(file, body->data, body->size);
    file->failed |= body->failed;
}

void chunks_write_end(byte_buffer *file)
{
    buffer_append(file, END_TAG, TAG_BYTES);
    buffer_varint(file, CHECKSUM_BYTES);
    if (!file->failed)
        buffer_integer(file, libdeflate_crc32(0, file->data, file->size), CHECKSUM_BYTES);
}

bool chunks_have_magic(const void *data, size_t size, const file_kind *kind)
{
    return size >= MAGIC_BYTES && memcmp(data, kind->magic, MAGIC_BYTES) == 0;
}

bool chunk_next(byte_reader *chunks, chunk *next)
{
    const uint8_t *tag = read_bytes(chunks, TAG_BYTES);
    next->body = read_part(chunks, read_varint(chunks));
    if (!tag || chunks->failed)
        return false;
    for (int i = 0; i < TAG_BYTES; i++) /* a tag may be shown in a message */
        next->tag[i] = (char)(tag[i] > ' ' && tag[i] <= '~' ? tag[i] : '?');
    next->tag[TAG_BYTES] = '\0';
    return true;
}

bool chunk_is(const chunk *part, const char *tag)
{
    return memcmp(part->tag, tag, TAG_BYTES) == 0;
}

svdimg_status chunks_open(svdimg_context *context, const void *data, size_t size,
                          const file_kind *kind, byte_reader *chunks)
{
    if (!chunks_have_magic(data, size, kind))
        return FAIL(context, SVDIMG_UNRECOGNISED, "not an %s", kind->name);
    byte_reader file = reader_of(data, size);
    read_bytes(&file, MAGIC_BYTES);
    uint64_t version = read_little_endian(&file, 1);

    *chunks = file;
    size_t end_and_after;
    chunk last;
    do {
        end_and_after = file.left;
        if (!chunk_next(&file, &last))
            return FAIL(context, SVDIMG_DAMAGED, "the %s is cut off or damaged: it has no end",
                        kind->name);
    } while (!chunk_is(&last, END_TAG));
    chunks->left -= end_and_after;

    if (file.left)
        return FAIL(context, SVDIMG_DAMAGED, "the %s is damaged: bytes follow its end", kind->name);
    if (last.body.left != CHECKSUM_BYTES || read_little_endian(&last.body, CHECKSUM_BYTES) !=
                                                libdeflate_crc32(0, data, size - CHECKSUM_BYTES))
        return FAIL(context, SVDIMG_DAMAGED, "the %s is damaged: its checksum is wrong",
                    kind->name);
    if (version == 0 || version > kind->version)
        return FAIL(context, SVDIMG_UNSUPPORTED,
                    "the %s has format %d, and this svdimg reads format %d; upgrade svdimg",
                    kind->name, (int)version, kind->version);
    return SVDIMG_OK;
}

/* The count, for a chunk that is no part. */
static size_t part_of(const chunk *next, chunk_list list)
{
    size_t part = 0;
    while (part < list.count && !chunk_is(next, list.tags[part]))
        part++;
    return part;
}

svdimg_status chunks_read_parts(svdimg_context *context, byte_reader chunks, chunk_list list,
                                byte_reader *parts)
{
    for (chunk next; chunk_next(&chunks, &next);) {
        size_t part = part_of(&next, list);
        if (part == list.count && next.tag[0] >= 'a' && next.tag[0] <= 'z')
            continue;
        if (part == list.count)
            return FAIL(context, SVDIMG_UNSUPPORTED,
                        "the file needs the feature '%s', which this svdimg lacks; upgrade svdimg",
                        next.tag);
        if (parts[part].left || !next.body.left)
            return FAIL(context, SVDIMG_DAMAGED, "the file's '%s' is empty or repeated", next.tag);
        parts[part] = next.body;
    }
    return SVDIMG_OK;
}

void chunks_write_parts(byte_buffer *file, chunk_list list, const byte_reader *parts,
                        byte_reader others)
{
    for (size_t part = 0; part < list.count; part++)
        if (parts[part].left)
            chunk_write(
                file, list.tags[part],
                &(byte_buffer){.data = (uint8_t *)parts[part].data, .size = parts[part].left});
    chunk next;
    for (byte_reader at = others; chunk_next(&others, &next); at = others)
        if (part_of(&next, list) == list.count)
            buffer_append(file, at.data, at.left - others.left);
}
