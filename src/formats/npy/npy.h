/* NumPy's .npy files: a signature, a Python dictionary that describes the array, and its entries.
 */
#ifndef SVDIMG_FORMATS_NPY_NPY_H
#define SVDIMG_FORMATS_NPY_NPY_H

#include "formats/raster/raster.h"

#define NPY_SIGNATURE "\x93NUMPY"

/* The letter for each svdimg_entry_type. */
#define NPY_KINDS "uiuiff"

enum { NPY_MAX_AXES = 32 };

typedef struct {
    const uint8_t *entries; /* not aligned */
    char kind;              /* NumPy's: 'b' for truth values, 'u', 'i' or 'f' */
    size_t bytes, size;     /* of an entry, and of all */
    bool swapped;           /* not in the machine's byte order */
    size_t axes, shape[NPY_MAX_AXES], strides[NPY_MAX_AXES];
    byte_reader trailer;
} npy_array;

static inline bool is_npy(byte_reader file)
{
    return starts_with(file, LITERAL(NPY_SIGNATURE));
}

/* Refuses a file that lacks any of its entries, or has none. */
svdimg_status npy_parse(svdimg_context *context, byte_reader file, npy_array *array);

/* The entry at that offset in bytes. */
double npy_number(const npy_array *array, size_t offset);

/* Appends the header for entries in the machine's byte order, the last axis fastest. Returns room
 * for them, or NULL. */
uint8_t *npy_append(byte_buffer *file, svdimg_entry_type type, size_t axes, const size_t *shape);

/* Heeds SVDIMG_OPTION_FRAME_AXIS. The caller frees the stack, even after a failure. */
svdimg_status npy_read_stack(svdimg_context *context, const npy_array *array,
                             const svdimg_options *options, svdimg_stack *stack);

/* Each of the pages is told if it has metadata, for which the file has no place. */
svdimg_status npy_write_raster(svdimg_context *context, const raster *shape, picture_job *pages,
                               size_t count, byte_buffer *file);

#endif
