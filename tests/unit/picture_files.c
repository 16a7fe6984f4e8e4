#include "picture_files.h"

#include "base/random.h"
#include "formats/png/png.h"

#include <libdeflate.h>

byte_buffer write_picture(const svdimg_image *image, svdimg_format format, unsigned notices)
{
    svdimg_bytes file;
    unsigned given = 0;
    assert_ok(svdimg_write_image(context, image, format, 95, &file, &given));
    assert_int_equal(given, notices);
    return (byte_buffer){file.data, file.size, file.size, false};
}

svdimg_image read_picture(const byte_buffer *file, unsigned notices)
{
    svdimg_image image;
    unsigned given = 0;
    assert_ok(svdimg_read_image(context, file->data, file->size, &image, &given));
    assert_int_equal(given, notices);
    return image;
}

svdimg_image read_and_free(byte_buffer *file, unsigned notices)
{
    svdimg_image image = read_picture(file, notices);
    buffer_free(file);
    return image;
}

svdimg_image through_format(const svdimg_image *image, svdimg_format format, unsigned notices)
{
    byte_buffer file = write_picture(image, format, notices);
    return read_and_free(&file, 0);
}

void assert_reads_as(const byte_buffer *file, const svdimg_image *wanted, unsigned notices)
{
    svdimg_image image = read_picture(file, notices);
    assert_same_pixels(&image, wanted);
    svdimg_image_free(&image);
}

void assert_not_read(const void *data, size_t size, svdimg_status status, const char *words)
{
    svdimg_image image;
    assert_refused(svdimg_read_image(context, data, size, &image, NULL), status, words);
    assert_true(!image.planes[0] && !image.metadata.items);
}

byte_buffer plain_file(svdimg_format format, int channels)
{
    svdimg_image scene = make_scene(40, 30, channels, 8, false, 1);
    byte_buffer file = write_picture(&scene, format, 0);
    svdimg_image_free(&scene);
    return file;
}

byte_buffer bytes_of(const void *data, size_t size)
{
    byte_buffer bytes = {0};
    buffer_append(&bytes, data, size);
    return bytes;
}

void insert_bytes(byte_buffer *file, size_t at, const void *data, size_t size)
{
    buffer_extend(file, size);
    memmove(file->data + at + size, file->data + at, file->size - size - at);
    memcpy(file->data + at, data, size);
}

size_t offset_of(const byte_buffer *file, const void *part, size_t size)
{
    const uint8_t *found = memmem(file->data, file->size, part, size);
    assert_non_null(found);
    return found - file->data;
}

void add_chunk(byte_buffer *png, const char *type, const void *body, size_t size)
{
    byte_buffer chunk = {0};
    png_append_chunk(&chunk, type, body, size);
    insert_bytes(png, 33, chunk.data, chunk.size);
    buffer_free(&chunk);
}

void add_segment(byte_buffer *jpeg, int marker, const void *name, size_t name_size,
                 const void *body, size_t size)
{
    uint8_t start[] = {0xff, marker, 0, 0};
    store_big_endian(start + 2, 2 + name_size + size, 2);
    insert_bytes(jpeg, 2, body, size);
    insert_bytes(jpeg, 2, name, name_size);
    insert_bytes(jpeg, 2, start, sizeof start);
}

void append_zlib(byte_buffer *out, const void *data, size_t size)
{
    struct libdeflate_compressor *deflater = libdeflate_alloc_compressor(1);
    size_t room = libdeflate_zlib_compress_bound(deflater, size);
    uint8_t *end = buffer_reserve(out, room);
    out->size += libdeflate_zlib_compress(deflater, data, size, end, room);
    libdeflate_free_compressor(deflater);
}

byte_buffer make_exif(bool big_endian, unsigned orientation, bool located)
{
    /* A directory to a line: its count, its entries (tag, type, count, value) and its link. */
    // clang-format off
    const unsigned numbers[] = {
        42, 8,
        3, 0x112, 3, 1, orientation, 0, 0x8769, 4, 1, 50, 0x8825, 4, 1, 80, 122,
        2, 0xa002, 4, 1, 40, 0xa003, 4, 1, 30, 0,
        1, 2, 5, 3, 98, 0,
        48 * located, located, 0, located, 0, located,
        2, 0x201, 4, 1, 152, 0x202, 4, 1, 8, 0};
    const char *sizes = "24" "222422224422444" "2224422444" "222444" "444444" "2224422444";
    // clang-format on
    byte_buffer exif = bytes_of(big_endian ? "MM" : "II", 2);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        (big_endian ? buffer_big_endian : buffer_integer)(&exif, numbers[i], sizes[i] - '0');
    assert_int_equal(exif.size, 152);
    buffer_text(&exif, "\xff\xd8tiny\xff\xd9");
    return exif;
}

byte_buffer make_xmp(const char *attributes, const char *elements)
{
    byte_buffer xmp = {0};
    buffer_printf(&xmp,
                  "<?xpacket begin=''?><x:xmpmeta xmlns:x='adobe:ns:meta/'>"
                  "<rdf:RDF xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#'>\n"
                  "<rdf:Description %s xmlns:tiff=\"http://ns.adobe.com/tiff/1.0/\">%s"
                  "</rdf:Description></rdf:RDF></x:xmpmeta>",
                  attributes, elements);
    return xmp;
}

byte_buffer make_profile(const char *model, size_t size)
{
    byte_buffer profile = {0};
    buffer_big_endian(&profile, size, 4);
    for (uint64_t seed = size; profile.size < size;)
        buffer_integer(&profile, random_bits(&seed), min_size(8, size - profile.size));
    for (size_t i = 0; i < 4; i++) {
        profile.data[16 + i] = model[i];
        profile.data[36 + i] = "acsp"[i];
    }
    return profile;
}

void attach_item(svdimg_image *image, svdimg_metadata_kind kind, byte_buffer bytes)
{
    assert_ok(svdimg_metadata_add(context, &image->metadata, kind, bytes.data, bytes.size));
    buffer_free(&bytes);
}

void assert_item(const svdimg_image *image, svdimg_metadata_kind kind, const void *data,
                 size_t size)
{
    for (size_t i = 0; i < image->metadata.count; i++) {
        const svdimg_metadata_item *item = &image->metadata.items[i];
        if (item->kind == kind && item->bytes.size == size && !memcmp(item->bytes.data, data, size))
            return;
    }
    FAIL_TEST("no item of kind %d has those %zu bytes", kind, size);
}

bool item_holds(const svdimg_image *image, svdimg_metadata_kind kind, const char *text)
{
    const svdimg_bytes *item = svdimg_metadata_find(&image->metadata, kind);
    return item && contains(reader_of_bytes(item), text, strlen(text));
}
