#include "cli/files/input.h"

#include "cli/files/signals.h"
#include "cli/print/message.h"
#include "cli/print/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HEAD_BYTES = 256 << 10, WORTH_MAPPING = 1 << 20, LARGE_FILE = 64 << 20 };

typedef struct {
    svdimg_context *context;
    uint64_t limit;
    int descriptor;
    bool may_map;
    input_file *input;
} reading;

bool input_status(const char *path, struct stat *status)
{
    return (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, status) : stat(path, status)) == 0;
}

svdimg_status input_probe(svdimg_context *context, const void *head, size_t size, unsigned kinds)
{
    if (svdimg_is_container(head, size))
        return kinds & INPUT_CONTAINER ? SVDIMG_OK : SVDIMG_UNRECOGNISED;
    if (!(kinds & INPUT_PICTURE))
        return SVDIMG_UNRECOGNISED;
    svdimg_image image;
    svdimg_status status = svdimg_read_image(context, head, size, &image, NULL);
    svdimg_image_free(&image);
    return status == SVDIMG_DAMAGED || status == SVDIMG_OUT_OF_MEMORY ? SVDIMG_OK : status;
}

static bool head_is_usable(const reading *from)
{
    const input_file *input = from->input;
    /* No text has three zero bytes in a row, even in UTF-16. */
    if (input->kinds & INPUT_MODEL ||
        (input->kinds & INPUT_TABLE && !memmem(input->data, input->size, "\0\0\0", 3)))
        return true;
    svdimg_status status = input_probe(from->context, input->data, input->size, input->kinds);
    if (status != SVDIMG_UNRECOGNISED)
        return succeeded(from->context, input->path, status);
    return FAILED(input->path, "not %s",
                  input->kinds & INPUT_TABLE     ? "a picture or a table of numbers"
                  : input->kinds & INPUT_PICTURE ? "a PNG, JPEG, PGM or PPM picture"
                                                 : "a .svdz file");
}

/* Reads until the input holds `size` bytes, or ends. */
static bool fill(const reading *from, size_t size)
{
    input_file *input = from->input;
    for (ssize_t got = 1; got && input->size < size; input->size += (size_t)got) {
        got = read(from->descriptor, input->data + input->size, size - input->size);
        if (got < 0)
            return FAILED(input->path, "can't read it: %s", strerror(errno));
    }
    return true;
}

static bool fits(const reading *from, size_t size)
{
    if (size <= from->limit)
        return true;
    messages_note_limit();
    return FAILED(from->input->path, "reading it needs %s of memory, and --max-memory is %s",
                  bytes_phrase((double)size).text, bytes_phrase((double)from->limit).text);
}

/* Makes room for `size` bytes, keeping those already read, and reads. */
static bool read_up_to(const reading *from, size_t size)
{
    input_file *input = from->input;
    if (!fits(from, size))
        return false;
    uint8_t *data = malloc(size);
    if (!data)
        return succeeded(NULL, input->path, SVDIMG_OUT_OF_MEMORY);
    if (input->data)
        memcpy(data, input->data, input->size);
    free(input->data);
    input->data = data;
    return fill(from, size);
}

/* Spares a copy into fresh memory, which can be a tenth of a job. But a read error then ends the
 * process, so it is not for batches. */
static bool map_file(const reading *from, size_t size)
{
    if (!from->may_map || size < WORTH_MAPPING || size > from->limit)
        return false;
    void *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, from->descriptor, 0);
    if (data == MAP_FAILED)
        return false;
    signals_guard_mapping();
    from->input->data = data;
    from->input->size = size;
    return from->input->mapped = true;
}

static bool read_regular(const reading *from, size_t size)
{
    if (size < LARGE_FILE && map_file(from, size))
        return true;
    return (size < LARGE_FILE || (read_up_to(from, HEAD_BYTES) && head_is_usable(from))) &&
           read_up_to(from, size);
}

static bool read_stream(const reading *from)
{
    input_file *input = from->input;
    for (size_t capacity = HEAD_BYTES;; capacity *= 2) {
        uint8_t *grown = realloc(input->data, capacity);
        if (!grown)
            return succeeded(NULL, input->path, SVDIMG_OUT_OF_MEMORY);
        input->data = grown;
        if (!fill(from, capacity))
            return false;
        if (input->size < capacity)
            return true;
        if ((capacity == HEAD_BYTES && !head_is_usable(from)) || !fits(from, 2 * capacity))
            return false;
    }
}

static bool read_opened(const reading *from)
{
    input_file *input = from->input;
    struct stat status;
    if (fstat(from->descriptor, &status) != 0)
        return FAILED(input->path, "can't read it: %s", strerror(errno));
    if (S_ISDIR(status.st_mode))
        return FAILED(input->path, "this is a folder; name the files in it");
    if (S_ISCHR(status.st_mode) && !(input->kinds & INPUT_TABLE) && isatty(from->descriptor))
        return FAILED(input->path, "this is a terminal; name a file, or pipe one in");
    input->origin = origin_of(input->path, &status);
    bool sized = S_ISREG(status.st_mode) && status.st_size > 0;
    if (!(sized ? read_regular(from, (size_t)status.st_size) : read_stream(from)))
        return false;
    return input->size > 0 || FAILED(input->path, "it is empty");
}

bool input_read(svdimg_context *context, const cli_options *options, const char *path,
                unsigned kinds, input_file *input)
{
    *input = (input_file){.path = path, .kinds = kinds};
    bool standard = strcmp(path, "-") == 0;
    reading from = {context, options->settings.max_memory,
                    standard ? STDIN_FILENO : open(path, O_RDONLY | O_NOCTTY),
                    !standard && options->operand_count == 1 && !options->given[OPTION_RECURSIVE],
                    input};
    if (from.descriptor < 0)
        return FAILED(path, "can't open it: %s", strerror(errno));
    bool done = read_opened(&from);
    if (!standard)
        close(from.descriptor);
    if (!done)
        input_free(input);
    return done;
}

void input_free(input_file *input)
{
    if (input->mapped && input->data)
        munmap(input->data, input->size);
    else
        free(input->data);
    input->data = NULL;
}

bool input_decode(svdimg_context *context, const cli_options *options, input_file *input,
                  svdimg_image *image)
{
    bool container = svdimg_is_container(input->data, input->size);
    if (container && !(input->kinds & INPUT_CONTAINER)) {
        *image = (svdimg_image){0};
        input_free(input);
        return FAILED(input->path, "this is a .svdz file; svdimg decompress makes a picture of it");
    }
    unsigned notices = 0;
    svdimg_status status =
        container ? svdimg_decompress(context, input->data, input->size, 0, image)
                  : svdimg_read_image(context, input->data, input->size, image, &notices);
    input_free(input);
    if (!succeeded(context, input->path, status))
        return false;
    print_notices(input->path, notices);
    if (options->given[OPTION_GRAY])
        svdimg_image_to_gray(image);
    return true;
}

bool input_read_picture(svdimg_context *context, const cli_options *options, const char *path,
                        unsigned kinds, input_file *input, svdimg_image *image)
{
    input_file unwanted;
    input = input ? input : &unwanted;
    *image = (svdimg_image){0};
    return input_read(context, options, path, kinds, input) &&
           input_decode(context, options, input, image);
}
