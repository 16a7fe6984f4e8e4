#include "cli/command.h"
#include "cli/engine.h"
#include "cli/files/frames.h"
#include "cli/files/paths.h"
#include "cli/files/pca_files.h"
#include "cli/files/tables.h"
#include "cli/print/message.h"
#include "cli/print/pca_report.h"
#include "cli/print/progress.h"

#include <stdlib.h>
#include <string.h>

static const char *const KINDS[] = {
    [SVDIMG_PCA_TABLE] = "table", [SVDIMG_PCA_IMAGES] = "images", [SVDIMG_PCA_BANDS] = "bands"};

static int choose_kind(const cli_options *options, svdimg_pca_kind *kind)
{
    size_t inputs = options->operand_count - 1;
    for (*kind = SVDIMG_PCA_TABLE; strcmp(options->operands[0], KINDS[*kind]) != 0; ++*kind)
        if (*kind == SVDIMG_PCA_BANDS)
            return usage_error("pca takes bands, images or table before its files, not '%s'",
                               options->operands[0]);
    if (options->given[OPTION_COMPONENTS] && options->given[OPTION_VARIANCE])
        return usage_error("give --components or --variance, not both");
    if (options->given[OPTION_LABEL] && *kind != SVDIMG_PCA_TABLE)
        return usage_error("--label names a table's column, so it is for pca table alone");
    if (inputs == 0 || (*kind == SVDIMG_PCA_TABLE && inputs > 1))
        return usage_error("pca %s takes %s, and got %zu", KINDS[*kind],
                           *kind == SVDIMG_PCA_TABLE ? "one file" : "pictures", inputs);
    if (*kind == SVDIMG_PCA_BANDS && inputs > SVDIMG_MAX_BANDS)
        return usage_error("pca bands takes at most %d pictures, and got %zu", SVDIMG_MAX_BANDS,
                           inputs);
    return EXIT_DONE;
}

static bool read_frames(const cli_options *options, const char *path, pca_job *job,
                        input_frames *frames)
{
    input_file input;
    return input_read(job->context, options, path, INPUT_PICTURE | INPUT_CONTAINER, &input) &&
           frames_decode(job->context, options, &input, frames);
}

/* Pictures may differ in depth and colour. But if the first file is a stack, all are one. */
static bool read_pictures(const cli_options *options, const path_list *files, pca_job *job)
{
    for (char *const *paths = files->paths; job->image_count < files->count; progress_step()) {
        const char *path = paths[job->image_count];
        SCOPED(frames_free) input_frames frames = {0};
        if (!read_frames(options, path, job, &frames))
            return false;
        if (frames.stack.frames && job->images)
            return FAILED(
                path, "it is a stack, or has other numbers than a picture's, and %s is a picture",
                input_name(*paths));
        if (frames.stack.frames && files->count > 1)
            return frames_gather(job->context, options, files, &(input_file){0}, &job->stack);
        if (frames.stack.frames) {
            job->stack = TAKE(frames.stack);
            return true;
        }
        svdimg_image *images = job->images =
            job->images ? job->images : or_exit(calloc(files->count, sizeof *images));
        svdimg_image *image = &images[job->image_count++];
        *image = TAKE(frames.image);
        if (image->width != images->width || image->height != images->height)
            return FAILED(path, "it is %zu x %zu, and %s is %zu x %zu; all must have one size",
                          image->width, image->height, input_name(paths[0]), images->width,
                          images->height);
    }
    return true;
}

/* A frame is named after its file, with its number there if the file has several. */
static path_list name_frames(const path_list *files, const svdimg_stack *stack)
{
    path_list names = {0};
    size_t each = stack->frames / files->count;
    for (size_t frame = 0; frame < stack->frames; frame++) {
        const svdimg_bytes *name =
            files->count == 1 && stack->frame_metadata
                ? svdimg_metadata_find(&stack->frame_metadata[frame], SVDIMG_META_NAME)
                : NULL;
        const char *path = input_name(files->paths[frame / each]);
        path_list_add(&names, name && name->size
                                  ? new_text("%.*s", (int)name->size, (const char *)name->data)
                              : each > 1 ? new_text("%s:%zu", path, frame % each + 1)
                                         : new_text("%s", path));
    }
    return names;
}

/* Frames that are pictures are fitted as such, which gives every sheet. */
static svdimg_status fit_frames(const path_list *files, const svdimg_pca_options *chosen,
                                const svdimg_options *library, pca_job *job)
{
    svdimg_stack *stack = &job->stack, first = stack_view(stack, 0, 1);
    SCOPED(path_list_free) path_list names = name_frames(files, stack);
    const char *const *texts = (const char *const *)names.paths;
    if (!svdimg_stack_is_picture(&first))
        return svdimg_pca_stack_images(job->context, stack, texts, chosen, library, &job->pca);
    job->images = or_exit(calloc(stack->frames, sizeof *job->images));
    svdimg_status status = SVDIMG_OK;
    for (; status == SVDIMG_OK && job->image_count < stack->frames; job->image_count++)
        status = svdimg_stack_frame(job->context, stack, job->image_count,
                                    &job->images[job->image_count]);
    svdimg_stack_free(stack);
    return status == SVDIMG_OK
               ? svdimg_pca_images_with(job->context, job->images, texts, job->image_count, chosen,
                                        library, &job->pca)
               : status;
}

static bool fit(const cli_options *options, const path_list *files, pca_job *job)
{
    char *const *paths = files->paths;
    size_t count = files->count;
    svdimg_pca_options chosen = {
        (size_t)options->value[OPTION_COMPONENTS], options->value[OPTION_VARIANCE],
        options->given[OPTION_STANDARDIZE], options->given[OPTION_NO_CENTER], !options->output};
    bool is_table = job->kind == SVDIMG_PCA_TABLE;
    if (!(is_table ? table_read(job->context, options, *paths, NULL, &job->table)
                   : read_pictures(options, files, job)))
        return false;
    svdimg_options_set(options->library, SVDIMG_OPTION_KEPT_ONLY, !options->given[OPTION_JSON]);
    svdimg_status status;
    if (is_table)
        status = svdimg_pca_table(job->context, &job->table, &chosen, &job->pca);
    else if (job->stack.frames && job->kind == SVDIMG_PCA_BANDS)
        status = svdimg_pca_stack_bands(job->context, &job->stack, &chosen, &job->pca);
    else if (job->stack.frames)
        status = fit_frames(files, &chosen, options->library, job);
    else if (job->kind == SVDIMG_PCA_BANDS)
        status = svdimg_pca_bands(job->context, job->images, count, &chosen, &job->pca);
    else
        status = svdimg_pca_images_with(job->context, job->images, (const char *const *)paths,
                                        count, &chosen, options->library, &job->pca);
    const char *subject = count == 1 ? *paths : NULL;
    if (status == SVDIMG_OK && (size_t)options->value[OPTION_COMPONENTS] > job->pca.count)
        print_notice(subject, "there are only %zu components, so all are kept", job->pca.count);
    return succeeded(job->context, subject, status);
}

static bool analyze(const cli_options *options, const path_list *files, pca_job *job)
{
    progress_begin(options, "fitting", files->count > 1 ? files->count + 1 : 1);
    if (!fit(options, files, job) || (options->output && !pca_files_write(job)))
        return false;
    progress_end();
    table_notice_ids(*files->paths, &job->table,
                     options->given[OPTION_STANDARDIZE] ? NULL : &job->pca);
    if (options->given[OPTION_JSON])
        pca_report_json(options, &job->pca, &job->table);
    else if (!options->given[OPTION_QUIET])
        pca_report_text(options, &job->pca, &job->table);
    return true;
}

static int run(const cli_options *options)
{
    char *const *paths = options->operands + 1;
    size_t count = options->operand_count - 1;
    pca_job job = {0};
    int status = choose_kind(options, &job.kind);
    SCOPED(path_list_free) path_list files = {0};
    if (status == EXIT_DONE && job.kind == SVDIMG_PCA_TABLE)
        path_list_add(&files, new_text("%s", *paths));
    else if (status == EXIT_DONE &&
             !list_pictures(options, paths, count, job.kind == SVDIMG_PCA_IMAGES, &files))
        status = EXIT_FAILED;
    if (status == EXIT_DONE && options->output)
        status = folder_open(options, files.paths, files.count, &job.folder);
    if (status != EXIT_DONE)
        return status;
    if (options->output && !pca_files_check(&job))
        return EXIT_FAILED;
    job.title = files.count == 1               ? path_name(input_name(*files.paths))
                : job.kind == SVDIMG_PCA_BANDS ? "Bands"
                                               : "Pictures";
    job.context = engine_start(options, true);
    bool done = job.context && analyze(options, &files, &job);
    for (size_t i = 0; i < job.image_count; i++)
        svdimg_image_free(&job.images[i]);
    free(job.images);
    svdimg_stack_free(&job.stack);
    svdimg_table_free(&job.table);
    svdimg_pca_free(&job.pca);
    svdimg_context_free(job.context);
    return done ? EXIT_DONE : EXIT_FAILED;
}

const cli_command pca_command = {
    .name = "pca",
    .summary = "find the principal components of bands, pictures or a table",
    .operands = "bands|images|table INPUT...",
    .least = 1,
    .description =
        "Finds the directions in which observations vary most. An observation is:\n"
        "  bands   a pixel, in the channels of one picture or of several of one size\n"
        "  images  a whole picture, as for eigenfaces; all have one size\n"
        "  table   a row; its numbers are the features, and text is a label\n"
        "A folder stands for the pictures in it, and a stack for its frames.\n"
        "All components are kept or, for images, those with 95% of the variance. With -o\n"
        "it writes them, with plots, the scores, and a model for svdimg match.\n",
    .examples = "  svdimg pca bands red.png green.png blue.png infrared.png -o scene\n"
                "  svdimg pca bands cube.tif --components 10 -o cube\n"
                "  svdimg pca images faces/ --components 40 -o eigenfaces\n"
                "  svdimg pca table iris.csv --standardize --variance 95% -o iris\n"
                "  svdimg pca table wine.csv --label id --label class -o wine\n",
    .options =
        (const option_use[]){
            {OPTION_COMPONENTS, NULL},
            {OPTION_VARIANCE, NULL},
            {OPTION_STANDARDIZE, NULL},
            {OPTION_NO_CENTER, NULL},
            {OPTION_LABEL, NULL},
            TABLE_OPTIONS,
            {OPTION_FRAME_AXIS, NULL},
            {OPTION_GRAY, NULL},
            {OPTION_OUTPUT, "a folder for the components, plots, scores and model"},
            {OPTION_NONE, NULL},
        },
    .run = run,
};
