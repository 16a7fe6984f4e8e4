#include "cli/command.h"
#include "cli/engine.h"
#include "cli/files/input.h"
#include "cli/files/paths.h"
#include "cli/print/describe.h"
#include "cli/print/message.h"
#include "cli/print/progress.h"

#include <ctype.h>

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

static void describe_operand(reporter *out, const char *key, const operand *side)
{
    svdimg_info shape = shape_of(&side->image);
    json_string(out, key, side->input.path);
    fprintf(out->text, "%c: ", toupper(*key));
    print_text(out->text, input_name(side->input.path));
    fprintf(out->text, ", %s; ", bytes_phrase((double)side->input.size).text);
    describe_shape(ONLY_TEXT(out), &shape);
    if (side->stored.bytes) {
        fputs("; ", out->text);
        describe_layout(ONLY_TEXT(out), &side->stored);
    }
    fputc('\n', out->text);
}

static bool compare(svdimg_context *context, const operand *a, const operand *b)
{
    const svdimg_image *first = &a->image, *second = &b->image;
    if (first->width != second->width || first->height != second->height)
        return FAILED(b->input.path, "it is %zu x %zu, but %s is %zu x %zu; the sizes must agree",
                      second->width, second->height, input_name(a->input.path), first->width,
                      first->height);
    /* The whole layout keeps what is under transparent pixels, so there they count. */
    svdimg_image counted = *first;
    if (a->stored.layout == SVDIMG_LAYOUT_WHOLE || b->stored.layout == SVDIMG_LAYOUT_WHOLE)
        counted.alpha = NULL;
    svdimg_errors errors;
    double ssim;
    if (!succeeded(context, b->input.path,
                   svdimg_compare(context, &counted, second, &errors, &ssim)))
        return false;
    progress_end();
    reporter out = report_begin(stdout);
    describe_operand(&out, "a", a);
    describe_operand(&out, "b", b);
    describe_errors(&out, &errors, first->channels > 1 ? first->channels : second->channels);
    json_number(&out, "ssim", ssim);
    fprintf(out.text, "\nFrobenius error %.5g, SSIM %.5f\n", errors.frobenius, ssim);
    report_end(&out);
    return true;
}

static int run(const cli_options *options)
{
    char *const *paths = options->operands;
    if (path_is_dash(paths[0]) && path_is_dash(paths[1]))
        return usage_error("standard input can be only one of the two pictures");
    svdimg_context *context = engine_start(options, false);
    progress_begin(options, "comparing", 1);
    operand a = {0}, b = {0};
    bool done = context && load(context, options, paths[0], &a) &&
                load(context, options, paths[1], &b) && compare(context, &a, &b);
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
