#include "formats/tiff/libtiff.h"

#include "base/context.h"
#include "base/sizes.h"

#include <dlfcn.h>
#include <pthread.h>

/* Releases from 4.5 on, which has handlers for each file, have this name. */
#define LIBTIFF_NAME "libtiff.so.6"

libtiff_functions libtiff;
static bool loaded;

static void load(void)
{
    void *library = dlopen(LIBTIFF_NAME, RTLD_LAZY);
    loaded = library;
#define LOOK_UP(name) loaded = loaded && (*(void **)&libtiff.name = dlsym(library, "TIFF" #name));
    LIBTIFF_FUNCTIONS(LOOK_UP)
}

svdimg_status libtiff_load(svdimg_context *context)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return loaded ? SVDIMG_OK
                  : FAIL(context, SVDIMG_UNSUPPORTED,
                         "TIFF needs " LIBTIFF_NAME ", which could not be loaded; install it");
}

static byte_reader content(const tiff_stream *stream)
{
    return stream->out ? reader_of_buffer(stream->out) : stream->in;
}

static tmsize_t stream_read(thandle_t handle, void *to, tmsize_t wanted)
{
    tiff_stream *stream = handle;
    byte_reader rest = reader_at(content(stream), stream->position);
    size_t size = min_size((size_t)wanted, rest.left);
    stream->ran_out |= size < (size_t)wanted;
    if (size)
        memcpy(to, rest.data, size);
    stream->position += size;
    return (tmsize_t)size;
}

static tmsize_t stream_write(thandle_t handle, void *from, tmsize_t size)
{
    tiff_stream *stream = handle;
    byte_buffer *out = stream->out;
    while (out->size < stream->position && !out->failed) /* libtiff skips a byte, to align */
        buffer_integer(out, 0, 1);
    size_t end = stream->position + (size_t)size;
    if (out->failed || (end > out->size && !buffer_extend(out, end - out->size)))
        return -1;
    memcpy(out->data + stream->position, from, (size_t)size);
    stream->position = end;
    return size;
}

static toff_t stream_size(thandle_t handle)
{
    return content(handle).left;
}

static toff_t stream_seek(thandle_t handle, toff_t offset, int whence)
{
    tiff_stream *stream = handle;
    offset += whence == SEEK_CUR ? stream->position : whence == SEEK_END ? stream_size(handle) : 0;
    return stream->position = offset;
}

static int stream_close(thandle_t handle)
{
    (void)handle;
    return 0;
}

/* Spares libtiff a copy of each strip. */
static int stream_map(thandle_t handle, void **base, toff_t *size)
{
    *base = (void *)content(handle).data;
    *size = stream_size(handle);
    return 1;
}

__attribute__((format(printf, 4, 0))) static int
note_error(TIFF *tiff, void *handle, const char *module, const char *format, va_list arguments)
{
    (void)tiff, (void)module;
    tiff_stream *stream = handle;
    if (stream->cause[0])
        return 1;
    vsnprintf(stream->cause, sizeof stream->cause, format, arguments);
    for (char *at = stream->cause; *at; at++)
        if (*at < ' ' || *at > '~')
            *at = ' ';
    return 1;
}

/* The JPEG, fax and PackBits decoders only warn of damage, and go on with made-up pixels. */
__attribute__((format(printf, 4, 0))) static int
note_warning(TIFF *tiff, void *handle, const char *module, const char *format, va_list arguments)
{
    static const char *const LOSSES[] = {"Corrupt JPEG", "Premature", "Line length mismatch",
                                         "Discarding", "Improper JPEG strip"};
    tiff_stream *stream = handle;
    if (stream->cause[0])
        return 1;
    note_error(tiff, handle, module, format, arguments);
    for (size_t i = 0; i < COUNT_OF(LOSSES); i++)
        if (strstr(stream->cause, LOSSES[i]) && !strstr(stream->cause, "extraneous"))
            return 1;
    stream->cause[0] = 0;
    return 1;
}

bool tiff_open(const svdimg_context *context, tiff_stream *stream, const char *mode)
{
    TIFFOpenOptions *options = libtiff.OpenOptionsAlloc();
    if (!options)
        return false;
    libtiff.OpenOptionsSetErrorHandlerExtR(options, note_error, stream);
    libtiff.OpenOptionsSetWarningHandlerExtR(options, note_warning, stream);
    libtiff.OpenOptionsSetMaxSingleMemAlloc(
        options, (tmsize_t)min_size(context->settings.max_memory, PTRDIFF_MAX));
    stream->tiff =
        libtiff.ClientOpenExt("TIFF", mode, stream, stream_read, stream_write, stream_seek,
                              stream_close, stream_size, stream_map, NULL, options);
    libtiff.OpenOptionsFree(options);
    return stream->tiff;
}

void tiff_close(tiff_stream *stream)
{
    if (stream->tiff)
        libtiff.Close(stream->tiff);
    stream->tiff = NULL;
}
