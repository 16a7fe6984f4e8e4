#include "cli/command.h"
#include "cli/engine.h"
#include "cli/files/input.h"
#include "cli/print/describe.h"
#include "cli/print/message.h"
#include "cli/print/progress.h"

#include <string.h>

typedef struct {
    input_file input;
    svdimg_image image;
    svdimg_info stored; /* zero unless it is a container */
} operand;

static bool load(svdimg_context *context, const cli_options *options, const char *path,
                 operand *side)
{
    input_file *input = &side->input;
    if (!input_read(context, options, path, INPUT_PICTURE | INPUT_CONTAINER, input))
        return false;
    if (svdimg_is_container(input->data, input->size) &&
        !succeeded(context, path,
                   svdimg_inspect(context, input->data, input->size, &side->stored, NULL)))
        return false;
    return input_decode(context, options, input, &side->image);
}

static void print_operand(const char *letter, const operand *side)
{
    svdimg_info shape = shape_of(&side->image);
    printf("%s: ", letter);
    print_text(stdout, input_name(side->input.path));
    printf(", %s; ", bytes_phrase((double)side->input.size).text);
    print_shape(stdout, &shape);
    if (side->stored.bytes) {
        fputs("; ", stdout);
        print_layout(stdout, &side->stored);
    }
    putchar('\n');
}

static void report(const cli_options *options, const operand *a, const operand *b,
                   const svdimg_errors *errors, double ssim)
{
    int channels = a->image.channels > b->image.channels ? a->image.channels : b->image.channels;
    if (options->given[OPTION_JSON]) {
        json_writer json = json_begin(stdout);
        json_string(&json, "a", a->input.path);
        json_string(&json, "b", b->input.path);
        json_errors(&json, errors, channels);
        json_number(&json, "ssim", ssim);
        json_end(&json);
    } else if (!options->given[OPTION_QUIET]) {
        print_operand("A", a);
        print_operand("B", b);
        print_errors(stdout, errors, channels);
        printf("\nFrobenius error %.5g, SSIM %.5f\n", errors->frobenius, ssim);
    }
}

static bool compare(svdimg_context *context, const cli_options *options, const operand *a,
                    const operand *b)
{
    const svdimg_image *first = &a->image, *second = &b->image;
    if (first->width != second->width || first->height != second->height)
        return FAILED(b->input.path, "it is %zu x %zu, but %s is %zu x %zu; the sizes must agree",
                      second->width, second->height, input_name(a->input.path), first->width,
                      first->height);
    svdimg_errors errors;
    double ssim;
    if (!succeeded(context, b->input.path, svdimg_compare(context, first, second, &errors, &ssim)))
        return false;
    progress_end();
    report(options, a, b, &errors, ssim);
    return true;
}

static int run(const cli_options *options)
{
    char *const *paths = options->operands;
    if (strcmp(paths[0], "-") == 0 && strcmp(paths[1], "-") == 0)
        return usage_error("standard input can be only one of the two pictures");
    svdimg_context *context = engine_start(options, false);
    progress_begin(options, "comparing", 1);
    operand a = {0}, b = {0};
    bool done = context && load(context, options, paths[0], &a) &&
                load(context, options, paths[1], &b) && compare(context, options, &a, &b);
    input_free(&a.input);
    input_free(&b.input);
    svdimg_image_free(&a.image);
    svdimg_image_free(&b.image);
    svdimg_context_free(context);
    return done ? EXIT_DONE : EXIT_FAILED;
}

const cli_command compare_command = {
    .name = "compare",
    .summary = "measure how far one picture is from another",
    .operands = "A B",
    .least = 2,
    .most = 2,
    .description = "Gives the Frobenius and relative error, the PSNR and the SSIM of the copy B\n"
                   "against the original A. Either may be a picture or a .svdz file.\n",
    .examples = "  svdimg compare photo.jpg photo.svdz\n",
    .options = (const option_use[]){{OPTION_GRAY, "turn both pictures grey first"},
                                    {OPTION_MAX_WORK, NULL},
                                    {OPTION_NONE, NULL}},
    .run = run,
};
