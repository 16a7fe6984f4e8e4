/* What index.js calls. An instance has one context, and holds one file and its pixels at a time. */
#include "svdimg.h"
#include "web/system/exported.h"

/* index.js reads these as 32-bit words, in this order. */
typedef struct {
    size_t width, height, depth, alpha, rank, frames;
    const void *samples;
    svdimg_bytes profile;
} picture_facts;

/* Frees what the last call left, and makes room for a file. All three give NULL for a failure. */
void *EXPORTED(open_input)(size_t size);
const picture_facts *EXPORTED(inspect_input)(void);
const picture_facts *EXPORTED(decode_input)(double rank, double frame, double fit, int depth);

const char *EXPORTED(last_message)(void);
svdimg_status EXPORTED(last_status)(void);

static svdimg_context *context;
static svdimg_options *options;
static svdimg_status status;
static svdimg_bytes input;
static svdimg_image image;
static svdimg_pixels pixels;
static picture_facts facts;

/* A fresh instance has the memory for these. */
__attribute__((constructor)) static void start(void)
{
    context = svdimg_context_create(NULL);
    options = svdimg_options_create();
}

void *open_input(size_t size)
{
    svdimg_bytes_free(&input);
    svdimg_image_free(&image);
    svdimg_pixels_free(&pixels);
    status = svdimg_bytes_create(context, size, &input);
    return input.data;
}

const picture_facts *inspect_input(void)
{
    svdimg_info info;
    status = svdimg_inspect(context, input.data, input.size, &info, NULL);
    svdimg_stack stack = {.frames = 1};
    bool is_stack = info.layout == SVDIMG_LAYOUT_STACK;
    if (is_stack)
        status = svdimg_inspect_stack(context, input.data, input.size, &stack);
    size_t rank = is_stack || info.layout == SVDIMG_LAYOUT_WHOLE ? info.rank : 0;
    facts = (picture_facts){info.width, info.height, (size_t)info.depth,
                            info.alpha, rank,        .frames = stack.frames};
    svdimg_stack_free(&stack);
    return status == SVDIMG_OK ? &facts : NULL;
}

const picture_facts *decode_input(double rank, double frame, double fit, int depth)
{
    svdimg_options_set(options, SVDIMG_OPTION_RANK, rank);
    svdimg_options_set(options, SVDIMG_OPTION_FRAME, frame);
    svdimg_options_set(options, SVDIMG_OPTION_FIT, fit);
    pixels.depth = depth;
    status = svdimg_decompress_with(context, input.data, input.size, options, &image);
    if (status == SVDIMG_OK)
        status = svdimg_image_to_pixels(context, &image, &pixels);
    const svdimg_bytes *profile = svdimg_metadata_find(&image.metadata, SVDIMG_META_ICC);
    facts = (picture_facts){image.width, image.height, .samples = pixels.data,
                            .profile = profile ? *profile : (svdimg_bytes){0}};
    return status == SVDIMG_OK ? &facts : NULL;
}

const char *last_message(void)
{
    return svdimg_message(context);
}

svdimg_status last_status(void)
{
    return status;
}
