#include "formats/tiff/directory.h"

#include "base/memory.h"
#include "base/sizes.h"
#include "image/image.h"

#include <stdlib.h>
#include <tiff.h>

static const uint8_t TYPE_BYTES[] = {
    [TIFF_BYTE] = 1,     [TIFF_ASCII] = 1,     [TIFF_SHORT] = 2,     [TIFF_LONG] = 4,
    [TIFF_RATIONAL] = 8, [TIFF_SBYTE] = 1,     [TIFF_UNDEFINED] = 1, [TIFF_SSHORT] = 2,
    [TIFF_SLONG] = 4,    [TIFF_SRATIONAL] = 8, [TIFF_FLOAT] = 4,     [TIFF_DOUBLE] = 8,
    [TIFF_IFD] = 4,      [TIFF_LONG8] = 8,     [TIFF_SLONG8] = 8,    [TIFF_IFD8] = 8,
};

/* The bytes of one number, of which a fraction has two. */
static size_t number_bytes(unsigned type)
{
    return type == TIFF_RATIONAL || type == TIFF_SRATIONAL ? 4 : TYPE_BYTES[type];
}

static size_t offset_bytes(tiff_form form)
{
    return form.big_tiff ? 8 : 4;
}

tiff_form tiff_form_of(byte_reader file)
{
    return (tiff_form){starts_with(file, LITERAL("MM")),
                       starts_with(file, LITERAL("II+")) || starts_with(file, LITERAL("MM\0+"))};
}

static uint64_t read_number(byte_reader *reader, tiff_form form, size_t bytes)
{
    return form.big_endian ? read_big_endian(reader, bytes) : read_little_endian(reader, bytes);
}

tiff_directory directory_at(byte_reader file, uint64_t offset)
{
    tiff_form form = tiff_form_of(file);
    byte_reader rest = reader_at(file, offset ? offset : SIZE_MAX);
    size_t count = min_size(read_number(&rest, form, form.big_tiff ? 8 : 2), UINT16_MAX);
    byte_reader entries = read_part(&rest, count * (4 + 2 * offset_bytes(form)));
    uint64_t next = read_number(&rest, form, offset_bytes(form));
    return (tiff_directory){file, entries, offset, next, rest.failed};
}

tiff_directory first_directory(byte_reader file)
{
    tiff_form form = tiff_form_of(file);
    byte_reader link = reader_at(file, offset_bytes(form));
    return directory_at(file, read_number(&link, form, offset_bytes(form)));
}

bool directory_next(tiff_directory *directory, tiff_tag *tag)
{
    tiff_form form = tiff_form_of(directory->file);
    byte_reader *entry = &directory->entries;
    size_t room = offset_bytes(form);
    tag->file = directory->file;
    tag->number = (unsigned)read_number(entry, form, 2);
    tag->type = (unsigned)read_number(entry, form, 2);
    uint64_t count = read_number(entry, form, room);
    byte_reader place = read_part(entry, room);
    size_t unit = tag->type < COUNT_OF(TYPE_BYTES) ? TYPE_BYTES[tag->type] : 0;
    size_t size = unit && count <= tag->file.left ? unit * count : SIZE_MAX;
    if (size > room)
        place = reader_at(tag->file, read_number(&place, form, room));
    tag->value = read_part(&place, size);
    return !entry->failed;
}

tiff_tag directory_find(tiff_directory directory, unsigned number)
{
    for (tiff_tag tag; directory_next(&directory, &tag);)
        if (tag.number == number)
            return tag;
    return (tiff_tag){0};
}

size_t tag_count(tiff_tag tag)
{
    return tag.value.left ? tag.value.left / TYPE_BYTES[tag.type] : 0;
}

uint64_t tag_integer(tiff_tag tag, size_t index)
{
    size_t bytes = tag.value.left ? number_bytes(tag.type) : 0;
    byte_reader value = reader_at(tag.value, index * bytes);
    return read_number(&value, tiff_form_of(tag.file), bytes);
}

double tag_number(tiff_tag tag)
{
    uint64_t divisor = tag.type == TIFF_RATIONAL ? tag_integer(tag, 1) : 1;
    return divisor ? (double)tag_integer(tag, 0) / (double)divisor : 0;
}

/* ---- Writing ---- */

static bool points_to_directory(unsigned number)
{
    return number == TIFFTAG_EXIFIFD || number == TIFFTAG_GPSIFD ||
           number == TIFFTAG_INTEROPERABILITYIFD;
}

void tag_list_add(tag_list *list, tiff_tag tag)
{
    bool is_offset = tag.type == TIFF_IFD || tag.type == TIFF_IFD8;
    /* Readers of EXIF take the orientation from its entry, where they would find a new offset. */
    bool is_misshapen = tag.number == TIFFTAG_ORIENTATION && tag.value.left > 4;
    if (tag.value.failed || is_misshapen || (is_offset && !points_to_directory(tag.number)))
        list->dropped = true;
    else
        buffer_append(&list->tags, &tag, sizeof tag);
}

static void store_number(byte_buffer *out, size_t at, tiff_form form, uint64_t value, size_t bytes)
{
    for (size_t i = 0; i < bytes && !out->failed; i++, value >>= 8)
        out->data[at + (form.big_endian ? bytes - 1 - i : i)] = (uint8_t)value;
}

static void append_number(byte_buffer *out, tiff_form form, uint64_t value, size_t bytes)
{
    if (buffer_extend(out, bytes))
        store_number(out, out->size - bytes, form, value, bytes);
}

static void store_value(uint8_t *to, tiff_form form, const tiff_tag *tag)
{
    bool swaps = tiff_form_of(tag->file).big_endian != form.big_endian;
    size_t flip = swaps ? number_bytes(tag->type) - 1 : 0;
    for (size_t i = 0; i < tag->value.left; i++)
        to[i ^ flip] = tag->value.data[i];
}

static int compare_tags(const void *a, const void *b)
{
    const tiff_tag *one = *(const tiff_tag *const *)a, *other = *(const tiff_tag *const *)b;
    return one->number != other->number ? (int)one->number - (int)other->number
                                        : (one > other) - (one < other);
}

/* A main directory leads to EXIF's and GPS's, and EXIF's to one more. */
enum { MAX_DIRECTORIES = 4 };

typedef struct {
    directory_chain *chain;
    size_t limit; /* tags may share a value, so a copy could be far larger than its file */
    tiff_tag pointers[MAX_DIRECTORIES];
    size_t links[MAX_DIRECTORIES], count;
} directory_writing;

/* Adds an entry to `entries`, and its value to the file if it has no room there. */
static bool append_entry(directory_writing *writing, tiff_tag tag, byte_buffer *entries)
{
    byte_buffer *out = &writing->chain->bytes;
    tiff_form form = writing->chain->form;
    size_t room = offset_bytes(form), size = tag.value.left;
    bool points = points_to_directory(tag.number);
    if (points ? writing->count == MAX_DIRECTORIES : out->size + size > writing->limit)
        return false;
    append_number(entries, form, tag.number, 2);
    append_number(entries, form, !points ? tag.type : form.big_tiff ? TIFF_IFD8 : TIFF_LONG, 2);
    append_number(entries, form, points ? 1 : tag_count(tag), room);
    append_number(entries, form, size > room ? writing->chain->base + out->size : 0, room);
    if (points) {
        writing->pointers[writing->count] = tag;
        writing->links[writing->count++] = entries->size - room;
    } else if (size > room && buffer_extend(out, size)) {
        store_value(out->data + out->size - size, form, &tag);
        buffer_integer(out, 0, size % 2);
    } else if (size <= room && !entries->failed) {
        store_value(entries->data + entries->size - room, form, &tag);
    }
    return true;
}

/* Returns its offset. */
static size_t append_one(directory_writing *writing, tag_list *list)
{
    byte_buffer *out = &writing->chain->bytes, entries = {0};
    tiff_form form = writing->chain->form;
    size_t count = list->tags.size / sizeof(tiff_tag), written = 0, known = writing->count;
    const tiff_tag **sorted = allocate(count, sizeof(const tiff_tag *));
    for (size_t i = 0; sorted && i < count; i++)
        sorted[i] = (const tiff_tag *)(const void *)list->tags.data + i;
    if (sorted)
        qsort(sorted, count, sizeof(const tiff_tag *), compare_tags);
    for (size_t i = 0; sorted && i < count; i++) {
        if (i && sorted[i]->number == sorted[i - 1]->number)
            continue;
        bool fits = written < UINT16_MAX && append_entry(writing, *sorted[i], &entries);
        written += fits;
        list->dropped |= !fits;
    }
    out->failed |= !sorted || entries.failed || list->tags.failed;
    size_t offset = writing->chain->base + out->size;
    append_number(out, form, written, form.big_tiff ? 8 : 2);
    for (; known < writing->count; known++)
        writing->links[known] += out->size;
    buffer_append(out, entries.data, entries.size);
    append_number(out, form, 0, offset_bytes(form));
    release(sorted);
    buffer_free(&entries);
    buffer_free(&list->tags);
    return offset;
}

void directory_append(directory_chain *chain, tag_list *list)
{
    directory_writing writing = {chain, chain->bytes.size + METADATA_MAX_BYTES / 2, .count = 1};
    size_t room = offset_bytes(chain->form), offset = append_one(&writing, list);
    if (chain->first)
        store_number(&chain->bytes, chain->link, chain->form, offset, room);
    else
        chain->first = offset;
    chain->link = chain->bytes.size - room;
    for (size_t i = 1; i < writing.count; i++) {
        tiff_tag tag = writing.pointers[i];
        tiff_directory from = directory_at(tag.file, tag_integer(tag, 0));
        list->dropped |= from.entries.failed;
        while (directory_next(&from, &tag))
            tag_list_add(list, tag);
        store_number(&chain->bytes, writing.links[i], chain->form, append_one(&writing, list),
                     room);
    }
}

void chain_finish(directory_chain *chain, byte_buffer *file)
{
    size_t room = offset_bytes(chain->form);
    buffer_integer(file, 0, file->size % 2);
    buffer_append(file, chain->bytes.data, chain->bytes.size);
    file->failed |= chain->bytes.failed;
    store_number(file, room, chain->form, chain->first, room);
    buffer_free(&chain->bytes);
}
