#include "base/buffer.h"

#include "base/context.h"
#include "base/memory.h"
#include "base/sizes.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* A header followed by a large body gets a new block, as only those have huge pages. */
static uint8_t *grown(const byte_buffer *buffer, size_t capacity)
{
    if (capacity / 8 < buffer->capacity)
        return reallocate(buffer->data, capacity, 1);
    uint8_t *data = allocate(capacity, 1);
    if (data && buffer->data) {
        memcpy(data, buffer->data, buffer->size);
        release(buffer->data);
    }
    return data;
}

uint8_t *buffer_extend(byte_buffer *buffer, size_t size)
{
    if (buffer->failed || size > SIZE_MAX / 4) {
        buffer->failed = true;
        return NULL;
    }
    if (!buffer->data || size > buffer->capacity - buffer->size) {
        size_t capacity = max_size(buffer->size + size, 2 * buffer->capacity) + 256;
        uint8_t *data = grown(buffer, capacity);
        if (!data) {
            buffer->failed = true;
            return NULL;
        }
        buffer->data = data;
        buffer->capacity = capacity;
    }
    buffer->size += size;
    return buffer->data + buffer->size - size;
}

void buffer_append(byte_buffer *buffer, const void *data, size_t size)
{
    uint8_t *end = buffer_extend(buffer, size);
    if (end && size)
        memcpy(end, data, size);
}

void buffer_text(byte_buffer *buffer, const char *text)
{
    buffer_append(buffer, text, strlen(text));
}

void buffer_integer(byte_buffer *buffer, uint64_t value, size_t bytes)
{
    uint8_t *end = buffer_extend(buffer, bytes);
    for (size_t i = 0; end && i < bytes; i++)
        end[i] = (uint8_t)(value >> 8 * i);
}

void buffer_varint(byte_buffer *buffer, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        buffer_integer(buffer, value | 0x80, 1);
    buffer_integer(buffer, value, 1);
}

static locale_t plain;

static void open_plain_locale(void)
{
    plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

locale_t plain_locale(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_plain_locale);
    return plain;
}

void buffer_printf(byte_buffer *buffer, const char *format, ...)
{
    locale_t before = uselocale(plain_locale());
    for (size_t room = 128;;) {
        char *end = (char *)buffer_extend(buffer, room);
        if (!end)
            break;
        va_list arguments;
        va_start(arguments, format);
        size_t length = (size_t)vsnprintf(end, room, format, arguments);
        va_end(arguments);
        buffer->size -= room;
        if (length < room) {
            buffer->size += length;
            break;
        }
        room = length + (length < SIZE_MAX); /* an output error asks for more than can be had */
    }
    uselocale(before);
}

svdimg_status buffer_finish(svdimg_context *context, byte_buffer *buffer, svdimg_bytes *bytes)
{
    if (buffer->failed) {
        buffer_free(buffer);
        *bytes = (svdimg_bytes){0};
        return FAIL_MEMORY(context);
    }
    *bytes = (svdimg_bytes){buffer->data, buffer->size};
    *buffer = (byte_buffer){0};
    return SVDIMG_OK;
}

void buffer_free(byte_buffer *buffer)
{
    release(buffer->data);
    *buffer = (byte_buffer){0};
}

void svdimg_bytes_free(svdimg_bytes *bytes)
{
    release(bytes->data);
    *bytes = (svdimg_bytes){0};
}
