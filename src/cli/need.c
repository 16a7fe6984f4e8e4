#include "cli/need.h"

#include "cli/files/paths.h"

#include <math.h>

static const double THREAD_BYTES = 2e6, LAYER_ENTRY_BYTES = 40;

/* Bytes at a command's peak, beside its input file. They come from searching for the least
 * --max-memory that works, with a margin. */
typedef struct {
    const char *command;
    double copies;         /* of the picture, for each one that it holds at once */
    double per_sample;     /* of work */
    double per_gram_entry; /* of each channel's square on the shorter side */
    double per_text_byte;  /* where the input is a table */
    bool holds_all;        /* of its operands at once */
} memory_use;

static const memory_use USES[] = {
    {"compress", 2, 4, 0, 0, false}, {"decompress", 2, 2, 0, 0, false},
    {"compare", 1, 2, 0, 0, true},   {"denoise", 3, 4, 0, 0, false},
    {"analyze", 2, 8, 16, 8, true},  {"export", 1, 32, 16, 24, true},
    {"pca", 4, 8, 0, 12, true},      {"match", 4, 8, 0, 8, false},
    {NULL, 2, 4, 0, 0, false},
};

static const memory_use *own;
static const cli_options *asked;

void need_prepare(const char *command, const cli_options *options)
{
    for (own = USES; own->command && strcmp(own->command, command) != 0;)
        own++;
    asked = options;
}

phrase limit_phrase(void)
{
    return bytes_phrase((double)asked->settings.max_memory);
}

static double file_bytes(const char *path)
{
    struct stat status;
    return path && stat(path, &status) == 0 ? (double)status.st_size : 0;
}

phrase need_phrase(const svdimg_context *context, const char *file)
{
    svdimg_shortage seen = svdimg_last_shortage(context);
    bool batch = asked->given[OPTION_RECURSIVE];
    double largest = file_bytes(file), pictures = own->holds_all && batch ? 2 : 0;
    for (size_t i = 0; own->holds_all && !batch && i < asked->operand_count; i++) {
        largest = fmax(largest, file_bytes(asked->operands[i]));
        pictures += file_bytes(asked->operands[i]) > 0;
    }
    double width = (double)seen.width, height = (double)seen.height, side = fmin(width, height);
    double channels = seen.channels ? seen.channels : 3, samples = width * height * channels;
    double picture = samples * (seen.depth > 8 ? 2 : 1);
    double need =
        largest * (1 + (samples > 0 ? 0 : own->per_text_byte)) +
        picture * own->copies * fmax(pictures, 1) + samples * own->per_sample +
        side * side * channels * own->per_gram_entry +
        fmin(asked->value[OPTION_RANK], side) * (width + height) * channels * LAYER_ENTRY_BYTES +
        asked->settings.threads * THREAD_BYTES;
    /* A step that alone wants more, as at a high rank, comes on top of the rest. */
    need += (double)seen.wanted < need ? 0 : (double)seen.wanted;
    /* A picture whose file is itself past the limit may have kept its size hidden. */
    bool whole = samples > 0 || own->per_text_byte > 0;
    return phrase_of("%s %.0f MB", whole ? "up to" : "at least", ceil(need / 1e6));
}
