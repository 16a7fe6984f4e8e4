#include "cli/files/input.h"

#include "cli/files/paths.h"
#include "cli/need.h"
#include "cli/print/message.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HEAD_BYTES = 256 << 10, LARGE_FILE = 64 << 20 };

bool input_status(const char *path, struct stat *status)
{
    return (path_is_dash(path) ? fstat(STDIN_FILENO, status) : stat(path, status)) == 0;
}

/* Whether it begins like TIFF or NPY. */
static bool is_array(svdimg_context *context, const void *head, size_t size)
{
    enum { ENOUGH = 6 };
    return svdimg_file_content(context, head, size < ENOUGH ? size : ENOUGH) != SVDIMG_HOLDS_OTHER;
}

svdimg_status input_probe(svdimg_context *context, const void *head, size_t size, unsigned kinds)
{
    if (svdimg_is_container(head, size))
        return kinds & INPUT_CONTAINER ? SVDIMG_OK : SVDIMG_UNRECOGNISED;
    if (kinds & (INPUT_PICTURE | INPUT_TABLE) && is_array(context, head, size))
        return SVDIMG_OK;
    if (!(kinds & INPUT_PICTURE))
        return SVDIMG_UNRECOGNISED;
    svdimg_image image;
    svdimg_status status = svdimg_read_image(context, head, size, &image, NULL);
    svdimg_image_free(&image);
    return status == SVDIMG_DAMAGED || status == SVDIMG_OUT_OF_MEMORY ? SVDIMG_OK : status;
}

/* A TIFF's first bytes don't tell a picture from a camera's raw file, so all of it is mapped. Only
 * its directories are read. */
static svdimg_status probe_array(svdimg_context *context, int descriptor)
{
    size_t size = (size_t)lseek(descriptor, 0, SEEK_END);
    void *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (data == MAP_FAILED)
        return SVDIMG_OK;
    bool is_readable = svdimg_file_content(context, data, size) != SVDIMG_HOLDS_UNREADABLE;
    munmap(data, size);
    return is_readable ? SVDIMG_OK : SVDIMG_UNSUPPORTED;
}

svdimg_status input_probe_file(const cli_options *options, const char *path, unsigned kinds)
{
    char head[SIGNATURE_BYTES];
    int descriptor = open(path, O_RDONLY | O_NONBLOCK);
    if (descriptor < 0)
        return errno == ENOENT || errno == ELOOP ? SVDIMG_UNRECOGNISED : SVDIMG_DAMAGED;
    ssize_t size = read(descriptor, head, sizeof head);
    svdimg_context *context = or_exit(svdimg_context_create(&options->settings));
    svdimg_status status =
        size < 0 ? SVDIMG_DAMAGED : input_probe(context, head, (size_t)size, kinds);
    if (status == SVDIMG_OK && is_array(context, head, (size_t)size))
        status = probe_array(context, descriptor);
    svdimg_context_free(context);
    close(descriptor);
    return status;
}

svdimg_content input_content(svdimg_context *context, const input_file *input)
{
    svdimg_info info;
    if (input->kinds & INPUT_CONTAINER && svdimg_is_container(input->data, input->size) &&
        svdimg_inspect(context, input->data, input->size, &info, NULL) == SVDIMG_OK &&
        info.layout == SVDIMG_LAYOUT_STACK)
        return SVDIMG_HOLDS_STACK;
    return svdimg_file_content(context, input->data, input->size);
}

svdimg_format input_format(svdimg_context *context, const input_file *input)
{
    if (!is_array(context, input->data, input->size))
        return SVDIMG_PNG;
    return input->data[1] == 'N' ? SVDIMG_NPY : SVDIMG_TIFF;
}

bool input_is_table(svdimg_context *context, const input_file *input)
{
    if (input->kinds & INPUT_TABLE && is_array(context, input->data, input->size))
        return svdimg_file_content(context, input->data, input->size) == SVDIMG_HOLDS_MATRIX;
    size_t head = input->size < SIGNATURE_BYTES ? input->size : SIGNATURE_BYTES;
    return input->kinds & INPUT_TABLE &&
           input_probe(context, input->data, head, input->kinds) == SVDIMG_UNRECOGNISED;
}

static bool head_is_usable(svdimg_context *context, const input_file *input)
{
    /* This fails, but shows the context the picture's size, which a refusal for memory needs. */
    svdimg_info unused;
    if (svdimg_is_container(input->data, input->size))
        (void)!svdimg_inspect(context, input->data, input->size, &unused, NULL);
    /* No text has three zero bytes in a row, even in UTF-16. */
    if (input->kinds & INPUT_MODEL ||
        (input->kinds & INPUT_TABLE && !memmem(input->data, input->size, "\0\0\0", 3)))
        return true;
    svdimg_status status = input_probe(context, input->data, input->size, input->kinds);
    if (status != SVDIMG_UNRECOGNISED)
        return succeeded(context, input->path, status);
    return FAILED(input->path, "not %s",
                  input->kinds & INPUT_TABLE ? "a picture or a table of numbers"
                  : input->kinds & INPUT_PICTURE
                      ? "a PNG, JPEG, PGM, PPM, BMP, GIF, TIFF or NPY picture"
                      : "a .svdz file");
}

/* Makes room for `capacity` bytes, and reads until they are there or the input ends. */
static bool fill(svdimg_context *context, int descriptor, size_t capacity, input_file *input)
{
    svdimg_bytes grown;
    if (!succeeded(context, input->path, svdimg_bytes_create(context, capacity, &grown)))
        return false;
    if (input->size)
        memcpy(grown.data, input->data, input->size);
    input_free(input);
    input->data = grown.data;
    for (ssize_t got = 1; got && input->size < capacity; input->size += (size_t)got) {
        got = read(descriptor, input->data + input->size, capacity - input->size);
        if (got < 0)
            return FAILED(input->path, "can't read it: %s", strerror(errno));
    }
    return true;
}

static bool read_opened(svdimg_context *context, int descriptor, uint64_t limit, input_file *input)
{
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        return FAILED(input->path, "can't open it: %s", strerror(errno));
    if (S_ISDIR(status.st_mode))
        return FAILED(input->path, "this is a folder; name the files in it");
    if (!(input->kinds & INPUT_TABLE) && isatty(descriptor))
        return FAILED(input->path, "this is a terminal; name a file, or pipe one in");
    input->origin = origin_of(input->path, &status);
    /* The byte to spare shows that the end was reached. A pipe's size is 0. */
    size_t whole = (size_t)status.st_size + 1;
    size_t capacity = whole > 1 && whole < LARGE_FILE && whole < limit ? whole : HEAD_BYTES;
    for (; fill(context, descriptor, capacity, input);
         capacity = whole > capacity ? whole : 2 * capacity) {
        if (input->size && !is_array(context, input->data, input->size) &&
            input_is_table(context, input))
            need_note_text(input->data, input->size, whole > input->size ? whole : input->size);
        if (input->size < capacity)
            return input->size > 0 || FAILED(input->path, "it is empty");
        if (capacity == HEAD_BYTES && !head_is_usable(context, input))
            break;
    }
    return false;
}

bool input_read(svdimg_context *context, const cli_options *options, const char *path,
                unsigned kinds, input_file *input)
{
    *input = (input_file){.path = path, .kinds = kinds};
    int descriptor = path_is_dash(path) ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_NOCTTY);
    bool done = read_opened(context, descriptor, options->settings.max_memory, input);
    if (descriptor >= 0)
        close(descriptor);
    if (!done)
        input_free(input);
    return done;
}

void input_free(input_file *input)
{
    svdimg_bytes_free(&(svdimg_bytes){input->data, input->size});
    input->data = NULL;
}

svdimg_status picture_decode(svdimg_context *context, const void *data, size_t size,
                             svdimg_image *image, unsigned *notices)
{
    return svdimg_is_container(data, size) ? svdimg_decompress(context, data, size, 0, image)
                                           : svdimg_read_image(context, data, size, image, notices);
}

bool input_decode(svdimg_context *context, const cli_options *options, input_file *input,
                  svdimg_image *image)
{
    if (svdimg_is_container(input->data, input->size) && !(input->kinds & INPUT_CONTAINER)) {
        *image = (svdimg_image){0};
        input_free(input);
        return FAILED(input->path, "this is a .svdz file; svdimg decompress makes a picture of it");
    }
    if (svdimg_is_container(input->data, input->size) &&
        input_content(context, input) == SVDIMG_HOLDS_STACK) {
        *image = (svdimg_image){0};
        input_free(input);
        return FAILED(input->path, "this holds a stack, and not one picture; svdimg pca analyses a "
                                   "stack, and svdimg decompress --frame N gives one frame");
    }
    unsigned notices = 0;
    svdimg_status status = picture_decode(context, input->data, input->size, image, &notices);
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

bool files_are_equal(const char *a, const char *b)
{
    FILE *first = fopen(a, "rb"), *second = fopen(b, "rb");
    bool equal = first && second;
    while (equal && !feof(first)) {
        char one[1 << 16], other[sizeof one];
        size_t size = fread(one, 1, sizeof one, first);
        equal = fread(other, 1, sizeof other, second) == size && memcmp(one, other, size) == 0 &&
                !ferror(first) && !ferror(second);
    }
    if (first)
        fclose(first);
    if (second)
        fclose(second);
    return equal;
}
