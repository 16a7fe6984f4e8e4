/* A TIFF directory as a list of tags, which are copied byte for byte. libtiff would round the
 * fractions, and can write only the tags that it has been told of. EXIF has the same structure. */
#ifndef SVDIMG_FORMATS_TIFF_DIRECTORY_H
#define SVDIMG_FORMATS_TIFF_DIRECTORY_H

#include "formats/common/bytes.h"

typedef struct {
    bool big_endian, big_tiff;
} tiff_form;

typedef struct {
    unsigned number, type;
    byte_reader value; /* failed if it lies outside the file, or has no known type */
    byte_reader file;  /* which gives its byte order; empty for bytes and text of our own */
} tiff_tag;

typedef struct {
    byte_reader file, entries;
    uint64_t offset, next; /* its own, and that of the directory that follows or 0 */
    bool is_cut_off;
} tiff_directory;

tiff_form tiff_form_of(byte_reader file);

/* What lies outside the file has no tags. */
tiff_directory directory_at(byte_reader file, uint64_t offset);
tiff_directory first_directory(byte_reader file);

/* Takes the next tag off the directory. False at its end. */
bool directory_next(tiff_directory *directory, tiff_tag *tag);

/* The value has no data if there is no such tag. */
tiff_tag directory_find(tiff_directory directory, unsigned number);

/* How many values it has, and one of them; 0 past the last. */
size_t tag_count(tiff_tag tag);
uint64_t tag_integer(tiff_tag tag, size_t index);

/* The first number of a tag of integers or fractions; 0 if it has none. */
double tag_number(tiff_tag tag);

/* Tags gathered for a new directory, one tiff_tag after another. Start from zeros. */
typedef struct {
    byte_buffer tags;
    bool dropped; /* some tag could not be copied */
} tag_list;

/* Of several tags with one number, the first that was added is written. */
void tag_list_add(tag_list *list, tiff_tag tag);

/* New directories for a file. They are gathered apart from it, so that their tags may be its own.
 * Set the first two fields, and zero the rest. */
typedef struct {
    tiff_form form;
    size_t base; /* the file's size, rounded up to an even number */
    byte_buffer bytes;
    size_t first, link; /* the first one's offset; where in `bytes` the last points to the next */
} directory_chain;

/* Adds a directory, with the EXIF and GPS directories that it points to. Frees the list's tags. */
void directory_append(directory_chain *chain, tag_list *list);

/* Appends the directories to the file, as the only ones that its header leads to. */
void chain_finish(directory_chain *chain, byte_buffer *file);

#endif
