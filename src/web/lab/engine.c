/* What engine.js calls. It holds one subject, a picture or a matrix, and its analysis.
 *
 * A call reads what it needs from the input, and leaves any file as the output. */
#include "analysis/blacken.h"
#include "base/scoped.h"
#include "formats/common/job.h"
#include "formats/metadata/metadata.h"
#include "report/lab_data.h"
#include "web/system/exported.h"

#include <libdeflate.h>
#include <math.h>

/* The working size: 640 x 480, or as many pixels in another shape. */
enum { WORKING_PIXELS = 640 * 480, WORKING_SIDE = 1024 };

static const double FIRST_TARGET = 0.1;

/* engine.js reads these in this order. */
typedef struct {
    double output, output_bytes;
    double width, height, frames, raw_bytes, has_location; /* of the subject */
    double rank, storage_ratio, error;                     /* of the last .svdz file made */
} engine_facts;

/* engine.js supplies this. */
void report_progress(double done);

const engine_facts *EXPORTED(current_facts)(void);
const char *EXPORTED(last_message)(void);

/* NULL if there is no room. */
void *EXPORTED(reserve_input)(size_t size);
uint32_t EXPORTED(checksum_of_input)(void);

/* A picture comes as strips of RGBA. */
svdimg_status EXPORTED(begin_picture)(size_t width, size_t height);
svdimg_status EXPORTED(add_rows)(size_t top, size_t count);
svdimg_status EXPORTED(end_picture)(void);

/* The first of these gives the size, and the second decodes. Frames count from 1. */
svdimg_status EXPORTED(inspect_container)(void);
svdimg_status EXPORTED(open_container)(double frame);
svdimg_status EXPORTED(open_matrix)(size_t rows, size_t columns);

/* These two steps come before the next four. The plot's input is its name. */
svdimg_status EXPORTED(find_values)(void);
svdimg_status EXPORTED(find_layers)(void);
svdimg_status EXPORTED(write_lab_data)(void);
svdimg_status EXPORTED(write_rank)(size_t rank);
svdimg_status EXPORTED(write_layer)(size_t rank);
svdimg_status EXPORTED(write_plot)(double error);

/* Of the picture at full size. A target below 0 is not set, and an error of 0 means lossless. */
svdimg_status EXPORTED(write_container)(double rank, double error);
svdimg_status EXPORTED(write_picture_file)(void);

static svdimg_context *context;
static svdimg_bytes input, output, matrix;
static svdimg_image picture, working;
static svdimg_analysis *analysis;
static svdimg_factors factors[SVDIMG_MAX_CHANNELS];
static engine_facts facts;

static bool pass_on_progress(void *argument, double done)
{
    (void)argument;
    report_progress(done);
    return true;
}

__attribute__((constructor)) static void start(void)
{
    context = svdimg_context_create(NULL);
    svdimg_set_progress(context, pass_on_progress, NULL);
}

const engine_facts *current_facts(void)
{
    facts.output = (double)(uintptr_t)output.data;
    facts.output_bytes = (double)output.size;
    facts.raw_bytes = (double)plane_bytes(&picture) * plane_count(&picture);
    return &facts;
}

const char *last_message(void)
{
    return svdimg_message(context);
}

void *reserve_input(size_t size)
{
    svdimg_bytes_free(&input);
    svdimg_bytes_free(&output);
    return svdimg_bytes_create(context, size, &input) == SVDIMG_OK ? input.data : NULL;
}

uint32_t checksum_of_input(void)
{
    return libdeflate_crc32(0, input.data, input.size);
}

static void replace_subject(size_t width, size_t height)
{
    for (int c = 0; c < SVDIMG_MAX_CHANNELS; c++)
        svdimg_factors_free(&factors[c]);
    svdimg_analysis_free(TAKE(analysis));
    svdimg_image_free(&working);
    svdimg_image_free(&picture);
    svdimg_bytes_free(&matrix);
    facts = (engine_facts){.width = (double)width, .height = (double)height, .frames = 1};
}

svdimg_status begin_picture(size_t width, size_t height)
{
    replace_subject(width, height);
    return svdimg_image_create(context, width, height, 3, 8, true, &picture);
}

svdimg_status add_rows(size_t top, size_t count)
{
    for (size_t y = 0; y < count; y++)
        svdimg_image_set_row(&picture, top + y, input.data + 4 * picture.width * y);
    return SVDIMG_OK;
}

/* A browser gives every picture four channels. */
svdimg_status end_picture(void)
{
    if (image_is_opaque(&picture))
        release(TAKE(picture.alpha));
    if (image_is_grey_as_colour(&picture))
        svdimg_image_to_gray(&picture);
    return SVDIMG_OK;
}

svdimg_status inspect_container(void)
{
    SCOPED(svdimg_stack_free) svdimg_stack stack = {0};
    TRY(svdimg_inspect_stack(context, input.data, input.size, &stack));
    replace_subject(stack.width, stack.height);
    facts.frames = (double)stack.frames;
    return SVDIMG_OK;
}

static void free_options(svdimg_options **options)
{
    svdimg_options_free(*options);
}

svdimg_status open_container(double frame)
{
    SCOPED(free_options) svdimg_options *options = svdimg_options_create();
    if (!options)
        return FAIL_MEMORY(context);
    if (facts.frames > 1)
        svdimg_options_set(options, SVDIMG_OPTION_FRAME, frame);
    TRY(svdimg_decompress_with(context, input.data, input.size, options, &picture));
    facts.has_location = svdimg_metadata_has_location(&picture.metadata);
    return SVDIMG_OK;
}

svdimg_status open_matrix(size_t rows, size_t columns)
{
    replace_subject(columns, rows);
    matrix = TAKE(input);
    return SVDIMG_OK;
}

svdimg_status find_values(void)
{
    if (matrix.data)
        return svdimg_analyze_matrix(context, (const double *)matrix.data, (size_t)facts.height,
                                     (size_t)facts.width, &analysis);
    double shape = fmax(facts.width, facts.height) / fmin(facts.width, facts.height);
    double side = fmin(sqrt(WORKING_PIXELS * shape) + 1e-6, WORKING_SIDE);
    TRY(svdimg_image_fit(context, &picture, (size_t)side, &working));
    blacken_hidden(&working);
    return svdimg_analyze_image(context, &working, &analysis);
}

svdimg_status find_layers(void)
{
    return svdimg_analysis_factors(context, analysis, 0, factors);
}

svdimg_status write_lab_data(void)
{
    SCOPED(buffer_free) byte_buffer json = {0};
    lab_extent all = {{analysis->columns, analysis->rows}, analysis->count, analysis->count};
    TRY(lab_write_data(context, &json, analysis, factors, all, FIRST_TARGET));
    svdimg_bytes_free(&output);
    return buffer_finish(context, &json, &output);
}

/* svdimg_write_image() would bring in every format's library. */
static svdimg_status write_png(const svdimg_image *image)
{
    picture_job job = {.context = context, .image = *image};
    job.image.metadata = (svdimg_metadata){0};
    for (size_t i = 0; i < image->metadata.count; i++)
        keep_item(&job, image->metadata.items[i].kind,
                  reader_of_bytes(&image->metadata.items[i].bytes));
    SCOPED(buffer_free) byte_buffer file = {0};
    svdimg_status status = png_write(&job, &file);
    svdimg_metadata_free(&job.image.metadata);
    TRY(status);
    TRY(job.metadata_status);
    svdimg_bytes_free(&output);
    return buffer_finish(context, &file, &output);
}

svdimg_status write_rank(size_t rank)
{
    SCOPED(svdimg_image_free) svdimg_image drawn = {0};
    TRY(svdimg_draw_rank(context, analysis, factors, rank, &drawn));
    return write_png(&drawn);
}

svdimg_status write_layer(size_t rank)
{
    SCOPED(svdimg_image_free) svdimg_image drawn = {0};
    double peak;
    TRY(svdimg_draw_layer(context, analysis, factors, rank, &drawn, &peak));
    return write_png(&drawn);
}

svdimg_status write_plot(double error)
{
    svdimg_bytes_free(&output);
    return svdimg_write_spectrum_plot(context, analysis, (const char *)input.data, error, &output);
}

svdimg_status write_container(double rank, double error)
{
    SCOPED(free_options) svdimg_options *options = svdimg_options_create();
    if (!options)
        return FAIL_MEMORY(context);
    if (rank > 0)
        svdimg_options_set(options, SVDIMG_OPTION_RANK, rank);
    if (error > 0)
        svdimg_options_set(options, SVDIMG_OPTION_ERROR, error);
    if (error == 0)
        svdimg_options_set(options, SVDIMG_OPTION_LOSSLESS, 1);
    svdimg_compressed *result;
    svdimg_bytes_free(&output);
    TRY(svdimg_compress_with(context, &picture, options, &result));
    output = TAKE(result->file);
    facts.rank = (double)result->report.info.rank;
    facts.storage_ratio = result->report.info.storage_ratio;
    facts.error = result->report.decoded.relative;
    svdimg_compressed_free(result);
    return SVDIMG_OK;
}

svdimg_status write_picture_file(void)
{
    return write_png(&picture);
}
