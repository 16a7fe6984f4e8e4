#include "cli/batch/batch.h"
#include "cli/command.h"
#include "cli/engine.h"
#include "cli/files/frames.h"
#include "cli/files/paths.h"
#include "cli/files/stamp.h"
#include "cli/print/message.h"
#include "cli/print/progress.h"
#include "cli/print/stack_report.h"

#include <ctype.h>
#include <math.h>
#include <pthread.h>

enum { WORST_SHOWN = 10 };

typedef struct {
    input_file input;
    input_frames frames;
    svdimg_info stored; /* zero unless it is a container */
    uint64_t digest;    /* with -r */
} operand;

typedef struct {
    svdimg_errors errors;
    double ssim;
    svdimg_stack_errors of_stacks;
} distance;

/* The pictures of an archive with the lowest PSNR, lowest first. The last place is spare. */
static struct {
    double psnr;
    char path[PATH_MAX];
} worst[WORST_SHOWN + 1];
static size_t worst_count;
static pthread_mutex_t worst_lock = PTHREAD_MUTEX_INITIALIZER;

static bool load(svdimg_context *context, const cli_options *options, const char *path,
                 operand *side)
{
    input_file *input = &side->input;
    if (!path_is_dash(path) && path_is_folder(path)) {
        SCOPED(path_list_free) path_list files = {0};
        input->path = path;
        return list_pictures(options, (char *[]){(char *)path}, 1, false, &files) &&
               frames_gather(context, options, &files, input, &side->frames.stack);
    }
    if (!input_read(context, options, path, INPUT_PICTURE | INPUT_CONTAINER, input))
        return false;
    if (options->given[OPTION_RECURSIVE])
        side->digest = digest_of(input->data, input->size);
    if (svdimg_is_container(input->data, input->size) &&
        !succeeded(context, path,
                   svdimg_inspect(context, input->data, input->size, &side->stored, NULL)))
        return false;
    return frames_decode(context, options, input, &side->frames);
}

static void unload(operand *side)
{
    input_free(&side->input);
    frames_free(&side->frames);
}

static void describe_operand(reporter *out, const char *key, const operand *side)
{
    svdimg_info shape = shape_of(&side->frames.image);
    json_string(out, key, side->input.path);
    fprintf(out->text, "%c: ", toupper(*key));
    print_text(out->text, input_name(side->input.path));
    fprintf(out->text, ", %s; ", bytes_phrase((double)side->input.size).text);
    if (side->frames.stack.frames)
        describe_stack(ONLY_TEXT(out), &side->frames.stack);
    else
        describe_shape(ONLY_TEXT(out), &shape);
    if (side->stored.bytes) {
        fputs("; ", out->text);
        describe_layout(ONLY_TEXT(out), &side->stored);
    }
    fputc('\n', out->text);
}

static bool measure_stacks(svdimg_context *context, operand *a, operand *b, distance *found)
{
    const svdimg_stack *first = &a->frames.stack, *second = &b->frames.stack;
    if (!frames_make_stack(context, a->input.path, &a->frames) ||
        !frames_make_stack(context, b->input.path, &b->frames))
        return false;
    if (first->frames != second->frames || first->width != second->width ||
        first->height != second->height)
        return FAILED(b->input.path,
                      "it has %s of %zu x %zu, but %s has %zu of %zu x %zu; they must agree",
                      count_phrase(second->frames, "frame").text, second->width, second->height,
                      input_name(a->input.path), first->frames, first->width, first->height);
    svdimg_status status = svdimg_compare_stacks(context, first, second, &found->of_stacks);
    found->errors.psnr = found->of_stacks.psnr;
    return succeeded(context, b->input.path, status);
}

static bool measure(svdimg_context *context, operand *a, operand *b, distance *found)
{
    if (a->frames.stack.frames || b->frames.stack.frames)
        return measure_stacks(context, a, b, found);
    const svdimg_image *first = &a->frames.image, *second = &b->frames.image;
    if (first->width != second->width || first->height != second->height)
        return FAILED(b->input.path, "it is %zu x %zu, but %s is %zu x %zu; the sizes must agree",
                      second->width, second->height, input_name(a->input.path), first->width,
                      first->height);
    /* The whole layout keeps what is under transparent pixels, so there they count. */
    svdimg_image counted = *first;
    if (a->stored.layout == SVDIMG_LAYOUT_WHOLE || b->stored.layout == SVDIMG_LAYOUT_WHOLE)
        counted.alpha = NULL;
    return succeeded(context, b->input.path,
                     svdimg_compare(context, &counted, second, &found->errors, &found->ssim));
}

static void describe_distance(reporter *out, const operand *a, const operand *b,
                              const distance *found)
{
    const svdimg_stack *stack = &a->frames.stack;
    if (stack->frames) {
        size_t unmatched = found->of_stacks.unmatched;
        json_integer(out, "frames", stack->frames);
        describe_stack_errors(out, stack, &found->of_stacks, "\n");
        json_integer(out, "unmatched", unmatched);
        if (unmatched)
            fprintf(out->text, "\n%s missing in only one of the two",
                    count_phrase(unmatched, "sample").text);
        fputc('\n', out->text);
        return;
    }
    describe_errors(out, &found->errors,
                    a->frames.image.channels > 1 ? 3 : b->frames.image.channels);
    json_number(out, "ssim", found->ssim);
    fprintf(out->text, "\nFrobenius error %.5g, SSIM %.5f\n", found->errors.frobenius, found->ssim);
}

static void report(FILE *stream, bool brief, const operand *a, const operand *b,
                   const distance *found)
{
    reporter out = report_begin(stream), *details = brief ? ONLY_JSON(&out) : &out;
    describe_operand(details, "a", a);
    describe_operand(details, "b", b);
    describe_distance(details, a, b, found);
    report_end(&out);
}

static void note_psnr(const char *path, double psnr)
{
    pthread_mutex_lock(&worst_lock);
    size_t place = worst_count;
    for (; place > 0 && (psnr == worst[place - 1].psnr ? strcmp(path, worst[place - 1].path) < 0
                                                       : psnr < worst[place - 1].psnr);
         place--)
        worst[place] = worst[place - 1];
    worst[place].psnr = psnr;
    snprintf(worst[place].path, PATH_MAX, "%s", path);
    worst_count += worst_count < WORST_SHOWN;
    pthread_mutex_unlock(&worst_lock);
}

/* For JSON. Returns false if there is a problem, whose error the caller has printed. */
static bool report_finding(const file_job *job, const char *archived, const char *problem)
{
    reporter out = report_begin(job->report);
    json_string(&out, "a", job->task->input);
    json_string(&out, "b", archived);
    if (problem)
        json_string(&out, "problem", problem);
    else
        json_bool(&out, "identical", true);
    report_end(&out);
    return !problem;
}

static bool check_picture(file_job *job, operand *a, operand *b)
{
    const char *archived = job->task->output;
    distance found;
    if (!load(job->context, job->options, job->task->input, a))
        return false;
    if (!load(job->context, job->options, archived, b))
        return !messages_met_limit() && report_finding(job, archived, "damaged");
    bool same =
        stamp_read(archived, a->digest, b->digest) != STAMP_OTHER_SOURCE ||
        FAILED(archived, "it was made from another file, or before %s changed", a->input.path);
    if (!same || !measure(job->context, a, b, &found))
        return !messages_met_limit() && report_finding(job, archived, "different");
    report(job->report, true, a, b, &found);
    if (isfinite(found.errors.psnr))
        note_psnr(archived, found.errors.psnr);
    job->input.size = a->input.size;
    job->output_bytes = b->input.size;
    return true;
}

static bool check_copy(file_job *job)
{
    const batch_task *task = job->task;
    struct stat original, copy;
    /* Where .svdz files lie beside their originals, a picture is no copy of itself. */
    if (!task->copy || stat(task->input, &original) != 0 || stat(task->copy, &copy) != 0 ||
        (task->output && same_file(&original, &copy))) {
        print_error(task->input, "it is missing from the archive");
        return report_finding(job, task->output ? task->output : task->copy, "missing");
    }
    job->input.size = job->output_bytes = (size_t)original.st_size;
    bool equal = files_are_equal(task->input, task->copy) ||
                 FAILED(task->copy, "it differs from %s", task->input);
    return report_finding(job, task->copy, equal ? NULL : "different");
}

static bool check_file(file_job *job)
{
    const batch_task *task = job->task;
    if (task->kind == TASK_OTHER && !task->copy) /* a pipe, a device, or a link to no file */
        return job_decline(job, "other", "it is no regular file");
    if (!task->output || !path_is_file(task->output))
        return check_copy(job);
    operand a = {0}, b = {0};
    bool done = check_picture(job, &a, &b);
    unload(&a);
    unload(&b);
    return done;
}

/* It looks for what compress -r ORIGINALS -o ARCHIVE --copy-rest would write. */
static int check_archive(cli_options options)
{
    if (!path_is_folder(options.operands[0]) || !path_is_folder(options.operands[1]))
        return usage_error("compare -r takes two folders: the originals, and their archive");
    options.output = options.operands[1];
    options.operand_count = 1;
    options.given[OPTION_COPY_REST] = true;
    batch_command batch = {"comparing", INPUT_PICTURE, ".svdz", .run = check_file,
                           .only_reads = true};
    int status = batch_run(&batch, &options);
    for (size_t i = 0; i < worst_count; i++)
        print_line(text_stream(stdout), "%-6s %9s  %s",
                   i ? "" : "Worst:", psnr_phrase(worst[i].psnr).text, worst[i].path);
    return status;
}

static int run(const cli_options *options)
{
    char *const *paths = options->operands;
    if (options->given[OPTION_RECURSIVE])
        return check_archive(*options);
    if (path_is_dash(paths[0]) && path_is_dash(paths[1]))
        return usage_error("standard input can be only one of the two pictures");
    svdimg_context *context = engine_start(options, false);
    progress_begin(options, "comparing", 1);
    operand a = {0}, b = {0};
    distance found;
    bool done = context && load(context, options, paths[0], &a) &&
                load(context, options, paths[1], &b) && measure(context, &a, &b, &found);
    progress_end();
    if (!done && path_is_folder(paths[0]) && path_is_folder(paths[1]))
        print_notice(NULL, "two folders are compared as stacks; to check an archive, add -r");
    if (done)
        report(stdout, false, &a, &b, &found);
    unload(&a);
    unload(&b);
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
                   "against the original A. Either may be a picture or a .svdz file. For stacks,\n"
                   "which may be folders too, it gives the largest error and the worst frame.\n"
                   "With -r, A is a folder of originals and B their archive. It lists what is\n"
                   "missing or damaged there, and the pictures that came out worst.\n",
    .examples = "  svdimg compare photo.jpg photo.svdz\n"
                "  svdimg compare -r Pictures Archive\n",
    .options = (const option_use[]){{OPTION_GRAY, "turn both pictures grey first"},
                                    {OPTION_FRAME_AXIS, NULL},
                                    {OPTION_RECURSIVE, "check the archive B against the folder A"},
                                    {OPTION_MAX_WORK, NULL},
                                    {OPTION_NONE, NULL}},
    .run = run,
};
