#include "formats/common/stb.h"

#include "formats/common/deflate.h"
#include "formats/common/strips.h"

#include <math.h>

#define STB_IMAGE_IMPLEMENTATION
#define STBI_ONLY_PNG
#define STBI_ONLY_BMP
#define STBI_ONLY_GIF
#define STBI_NO_ZLIB
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STBI_MALLOC(size) allocate(size, 1)
#define STBI_REALLOC(memory, size) reallocate(memory, size, 1)
#define STBI_FREE release
#include <stb_image.h>

/* Room beyond stb_image's guess: for interlacing, and for the surplus that some programs write. */
enum { MOST_SURPLUS = 1 << 20, LEAST_SURPLUS = 4096 };

/* What stb_image calls in place of its own inflater, which is slower and checks no checksum. */
char *stbi_zlib_decode_malloc_guesssize_headerflag(const char *buffer, int len, int initial_size,
                                                   int *outlen, int parse_header)
{
    size_t size = (size_t)initial_size, room = size + min_size(size + LEAST_SURPLUS, MOST_SURPLUS);
    byte_buffer rows = {0};
    if (inflate_into(&rows, room, reader_of(buffer, (size_t)len), parse_header) !=
        LIBDEFLATE_SUCCESS) {
        stbi__err(rows.failed ? "outofmem" : "its pixels don't decompress, or fail their checksum",
                  "");
        buffer_free(&rows);
    }
    *outlen = (int)rows.size;
    return (char *)rows.data;
}

/* With NULL for `to`, it skips. */
static int read_parts(void *source, char *to, int size)
{
    stb_picture *picture = source;
    size_t done = 0;
    for (size_t i = 0; i < COUNT_OF(picture->parts); i++) {
        byte_reader *part = &picture->parts[i];
        byte_reader taken = read_part(part, min_size(part->left, (size_t)size - done));
        if (to && taken.left)
            memcpy(to + done, taken.data, taken.left);
        done += taken.left;
    }
    return (int)done;
}

static void skip_parts(void *source, int size)
{
    read_parts(source, NULL, size);
}

/* The public call takes a GIF whose codes end before its last row for a whole one. */
static void *load_gif(stbi__context *source)
{
    stbi__gif gif = {0};
    void *samples = stbi__gif_load_next(source, &gif, NULL, 0, NULL);
    release(gif.history);
    release(gif.background);
    if (samples && samples == gif.out && gif.cur_y >= gif.max_y)
        return samples;
    release(gif.out);
    return samples ? stbi__errpuc("not enough pixels", "") : NULL;
}

static void *load(stb_picture *picture)
{
    stbi_io_callbacks callbacks = {.read = read_parts, .skip = skip_parts};
    stbi__context source;
    stbi__start_callbacks(&source, &callbacks, picture);
    stbi__err("its data is malformed", ""); /* for the failures that set no reason */
    stbi_convert_iphone_png_to_rgb_thread(true);
    stbi__unpremultiply_on_load_thread(true);
    if (strcmp(picture->format, "GIF") == 0)
        return load_gif(&source);
    int width, height, stored;
    return stbi__load_main(&source, &width, &height, &stored, picture->planes,
                           &(stbi__result_info){0}, picture->depth);
}

static svdimg_status split_row(svdimg_image *image, size_t y, const void *samples, void *scratch)
{
    (void)scratch;
    svdimg_image_set_row(image, y, (const uint8_t *)samples + y * interleaved_bytes(image));
    return SVDIMG_OK;
}

svdimg_status stb_read(picture_job *job, stb_picture picture)
{
    if (picture.parts[0].failed)
        return FAIL_MEMORY(job->context);
    double bytes = (double)(picture.width * picture.height) * picture.planes * picture.depth / 8;
    double surplus = fmin(2 * bytes + 8 * LEAST_SURPLUS, 2 * MOST_SURPLUS);
    if (bytes + surplus > INT_MAX || picture.parts[1].left > INT_MAX)
        return FAIL(job->context, SVDIMG_OVER_LIMIT,
                    "the %s is past the limit of 2 GiB of samples; cut it up", picture.format);
    TRY(context_admit(job->context, bytes + fmax(bytes, picture.working_bytes) + surplus));
    SCOPED_BLOCK void *samples = load(&picture);
    if (!samples && strcmp(stbi_failure_reason(), "outofmem") == 0)
        return FAIL_MEMORY(job->context);
    if (!samples)
        return FAIL(job->context, SVDIMG_DAMAGED, "the %s is damaged: %s", picture.format,
                    stbi_failure_reason());
    TRY(create_planes(job, picture.width, picture.height, picture.planes < 3 ? 1 : 3, picture.depth,
                      picture.planes % 2 == 0));
    TRY(for_each_row(job->context, &job->image, split_row, samples));
    /* A profile may give equal channels a tint. */
    if (picture.may_be_grey && !item_of(&job->image, SVDIMG_META_ICC).left &&
        image_is_grey_as_colour(&job->image))
        svdimg_image_to_gray(&job->image);
    return SVDIMG_OK;
}
