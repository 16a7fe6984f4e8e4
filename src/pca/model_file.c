/* The model file. docs/pca.md, "The model file". */

#include "base/context.h"
#include "base/sizes.h"
#include "container/chunks.h"

#include <endian.h>
#include <math.h>
#include <string.h>

static const file_kind MODEL_FILE = {"svdimg model", {0x89, 'S', 'V', 'M'}, 1};

/* In the order of the file. The last two may be absent. */
enum { HEAD, CENTER, SCALE, DIRECTIONS, SCORES, FEATURE_NAMES, NAMES, PART_COUNT };
static const char *const TAGS[PART_COUNT] = {"HEAD", "CNTR", "SCAL", "DIRS",
                                             "SCOR", "FEAT", "NAME"};

/* The numbers go straight into the file, and get their byte order there. */
static void write_numbers(byte_buffer *file, int part, double *numbers, size_t count)
{
    size_t size = count * sizeof *numbers;
    chunk_write(file, TAGS[part], &(byte_buffer){.data = (uint8_t *)numbers, .size = size});
    for (size_t at = file->size - size; !file->failed && at < file->size; at += sizeof *numbers) {
        uint64_t bits;
        memcpy(&bits, file->data + at, sizeof bits);
        bits = htole64(bits);
        memcpy(file->data + at, &bits, sizeof bits);
    }
}

static void write_names(byte_buffer *file, int part, char *const *names, size_t count)
{
    SCOPED(buffer_free) byte_buffer body = {0};
    for (size_t i = 0; names && i < count; i++)
        buffer_append(&body, names[i], strlen(names[i]) + 1);
    if (names)
        chunk_write(file, TAGS[part], &body);
}

svdimg_status svdimg_write_model(svdimg_context *context, const svdimg_model *model,
                                 svdimg_bytes *file)
{
    CALL(context);
    *file = (svdimg_bytes){0};
    if (!model->scores)
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "a fit without scores can't be stored");
    SCOPED(buffer_free) byte_buffer out = {0}, head = {0};
    chunks_write_start(&out, &MODEL_FILE);
    const size_t fields[] = {model->kind,         model->width,    model->height,
                             model->observations, model->features, model->components};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        buffer_varint(&head, fields[i]);
    chunk_write(&out, TAGS[HEAD], &head);
    write_numbers(&out, CENTER, model->center, model->features);
    write_numbers(&out, SCALE, model->scale, model->features);
    write_numbers(&out, DIRECTIONS, model->directions, model->components * model->features);
    write_numbers(&out, SCORES, model->scores, model->observations * model->components);
    write_names(&out, FEATURE_NAMES, model->feature_names, model->features);
    write_names(&out, NAMES, model->names, model->observations);
    chunks_write_end(&out);
    return buffer_finish(context, &out, file);
}

static svdimg_status refuse_part(svdimg_context *context, int part)
{
    return FAIL(context, SVDIMG_DAMAGED, "the model is damaged: its %s chunk is wrong or missing",
                TAGS[part]);
}

static svdimg_status read_head(svdimg_context *context, byte_reader head, svdimg_model *model)
{
    uint64_t kind = read_varint(&head);
    model->kind = kind == SVDIMG_PCA_TABLE ? SVDIMG_PCA_TABLE : SVDIMG_PCA_IMAGES;
    size_t *fields[] = {&model->width, &model->height, &model->observations, &model->features,
                        &model->components};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        *fields[i] = read_varint(&head);
    size_t side = max_size(model->width, model->height), pixels = model->width * model->height;
    bool shaped = kind == SVDIMG_PCA_TABLE
                      ? side == 0
                      : side <= SVDIMG_MAX_SIDE &&
                            (model->features == pixels || model->features == 3 * pixels);
    if (head.failed || head.left || kind != model->kind || !shaped || model->features > INT32_MAX ||
        model->components == 0 ||
        model->components > min_size(model->features, model->observations))
        return refuse_part(context, HEAD);
    return SVDIMG_OK;
}

/* The chunk's own size bounds the allocation. */
static svdimg_status read_numbers(svdimg_context *context, const byte_reader *parts, int part,
                                  size_t rows, size_t columns, double **numbers)
{
    byte_reader body = parts[part];
    size_t count = body.left / sizeof(double);
    if (body.left % sizeof(double) || count % columns || count / columns != rows)
        return refuse_part(context, part);
    double *values = *numbers = allocate(count, sizeof(double));
    if (!values)
        return FAIL_MEMORY(context);
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = read_little_endian(&body, sizeof bits);
        memcpy(&values[i], &bits, sizeof bits);
        if (!isfinite(values[i]) || (part == SCALE && values[i] <= 0))
            return refuse_part(context, part);
    }
    return SVDIMG_OK;
}

static svdimg_status read_names(svdimg_context *context, const byte_reader *parts, int part,
                                size_t count, char ***names)
{
    byte_reader body = parts[part];
    if (!body.data)
        return SVDIMG_OK;
    size_t ends = 0;
    for (size_t i = 0; i < body.left; i++)
        ends += body.data[i] == 0;
    if (ends != count || body.data[body.left - 1] != 0)
        return refuse_part(context, part);
    char **list = *names = allocate(count * sizeof *list + body.left, 1);
    if (!list)
        return FAIL_MEMORY(context);
    char *text = memcpy((void *)(list + count), body.data, body.left);
    for (size_t i = 0; i < count; text += strlen(text) + 1)
        list[i++] = text;
    return SVDIMG_OK;
}

svdimg_status svdimg_read_model(svdimg_context *context, const void *data, size_t size,
                                svdimg_model *model)
{
    CALL(context);
    *model = (svdimg_model){0};
    SCOPED(svdimg_model_free) svdimg_model read = {0};
    byte_reader chunks, parts[PART_COUNT] = {{0}};
    TRY(chunks_open(context, data, size, &MODEL_FILE, &chunks));
    TRY(chunks_read_parts(context, chunks, (chunk_list){TAGS, PART_COUNT}, parts));
    TRY(read_head(context, parts[HEAD], &read));
    TRY(read_numbers(context, parts, CENTER, 1, read.features, &read.center));
    TRY(read_numbers(context, parts, SCALE, 1, read.features, &read.scale));
    TRY(read_numbers(context, parts, DIRECTIONS, read.components, read.features, &read.directions));
    TRY(read_numbers(context, parts, SCORES, read.observations, read.components, &read.scores));
    TRY(read_names(context, parts, FEATURE_NAMES, read.features, &read.feature_names));
    TRY(read_names(context, parts, NAMES, read.observations, &read.names));
    *model = TAKE(read);
    return SVDIMG_OK;
}

void svdimg_model_free(svdimg_model *model)
{
    release(model->center);
    release(model->scale);
    release(model->directions);
    release(model->scores);
    release((void *)model->feature_names);
    release((void *)model->names);
    *model = (svdimg_model){0};
}
