/* Bytes that grow. A failed allocation sticks, so writing code reads straight down and checks once,
 * in buffer_finish(). Start from a zeroed struct. Integers are little-endian. */
#ifndef SVDIMG_BASE_BUFFER_H
#define SVDIMG_BASE_BUFFER_H

#include "svdimg.h"

#include <locale.h>

typedef struct {
    uint8_t *data;
    size_t size, capacity;
    bool failed;
} byte_buffer;

/* Adds `size` unset bytes and returns them, or NULL. */
uint8_t *buffer_extend(byte_buffer *buffer, size_t size);

void buffer_append(byte_buffer *buffer, const void *data, size_t size);
void buffer_text(byte_buffer *buffer, const char *text);
void buffer_integer(byte_buffer *buffer, uint64_t value, size_t bytes);

/* Seven bits to a byte, low bits first, with the top bit set on all but the last. */
void buffer_varint(byte_buffer *buffer, uint64_t value);

/* The C locale, for numbers with a decimal point whatever locale the program has set. */
locale_t plain_locale(void);

/* In that locale. */
__attribute__((format(printf, 2, 3))) void buffer_printf(byte_buffer *buffer, const char *format,
                                                         ...);

/* Hands the bytes over, or frees them and reports the failure. Either way the buffer ends empty. */
svdimg_status buffer_finish(svdimg_context *context, byte_buffer *buffer, svdimg_bytes *bytes);

void buffer_free(byte_buffer *buffer);

#endif
