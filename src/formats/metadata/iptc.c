/* A Photoshop image resource is "8BIM", a number, a name and a body, the last two each counted and
 * padded to an even size. */
#include "formats/metadata/metadata.h"

enum { RECORD_MARK = 0x1c };
enum { RESOURCE_IPTC = 0x0404, RESOURCE_OLD_THUMBNAIL = 0x0409, RESOURCE_THUMBNAIL = 0x040c };

void iptc_wrap_bare_records(byte_buffer *bytes)
{
    enum { HEADER_BYTES = 12 };
    size_t size = bytes->size;
    if (!size || bytes->data[0] != RECORD_MARK || !buffer_extend(bytes, HEADER_BYTES))
        return;
    memmove(bytes->data + HEADER_BYTES, bytes->data, size);
    store_big_endian(bytes->data + 4, (uint64_t)RESOURCE_IPTC << 48 | size, 8);
    memcpy(bytes->data, LITERAL("8BIM"));
    buffer_integer(bytes, 0, size % 2);
}

/* Returns its body. What is no resource fails the reader. */
static byte_reader read_resource(byte_reader *rest, uint64_t *number)
{
    bool is_resource = skip_prefix(rest, LITERAL("8BIM"));
    *number = read_big_endian(rest, 2);
    read_bytes(rest, read_big_endian(rest, 1) | 1);
    size_t size = read_big_endian(rest, 4);
    byte_reader body = read_part(rest, is_resource ? size : SIZE_MAX);
    read_bytes(rest, size % 2);
    return body;
}

byte_reader iptc_records(byte_reader resources)
{
    while (resources.left) {
        uint64_t number;
        byte_reader body = read_resource(&resources, &number);
        if (number == RESOURCE_IPTC)
            return body;
    }
    return reader_of(NULL, 0);
}

void iptc_remove_thumbnails(svdimg_bytes *resources)
{
    byte_reader rest = reader_of_bytes(resources);
    size_t kept = 0;
    while (rest.left) {
        byte_reader start = rest;
        uint64_t number;
        read_resource(&rest, &number);
        if (!rest.failed && (number == RESOURCE_THUMBNAIL || number == RESOURCE_OLD_THUMBNAIL))
            continue;
        memmove(resources->data + kept, start.data, start.left - rest.left);
        kept += start.left - rest.left;
    }
    resources->size = kept;
}
