#include "cli/need.h"

#include "cli/files/paths.h"

#include <math.h>

enum { SAMPLE_BYTES = 1 << 16 };

static const double THREAD_BYTES = 2e6, LAYER_ENTRY_BYTES = 40, EXACT_SVD_ENTRY_BYTES = 80;

/* The lab, the sheet and the animation have sizes of their own, whatever the picture's. */
static const double PAGE_BYTES = 25e6, CARD_BYTES = 1e6, CARD_THREAD_BYTES = 4e6;

/* Bytes at a command's peak. They come from searching for the least --max-memory that works, with a
 * margin. A table counts as a grey picture with 8 bytes to a sample. */
typedef struct {
    const char *command;
    double file_copies;    /* of its largest input; labels, a model and coded noise take several */
    double copies;         /* of each picture that it holds */
    double per_sample;     /* of work, likewise */
    double per_gram_entry; /* of each channel's square on the shorter side */
    bool holds_all;        /* of its operands at once */
} memory_use;

static const memory_use USES[] = {
    {"compress", 4, 2, 4, 0, false},  {"decompress", 3, 2, 4, 0, false},
    {"compare", 2, 1.5, 2, 0, true},  {"denoise", 1, 3, 4, 0, false},
    {"analyze", 3, 2, 8, 24, true},   {"export", 3, 1, 32, 40, true},
    {"pca bands", 1, 3, 4, 0, true},  {"pca images", 1, 2, 32, 0, true},
    {"pca table", 4, 2, 28, 0, true}, {"match", 4, 1, 12, 0, true},
    {"", 1, 2, 4, 0, false},
};

static const memory_use *own;
static const cli_options *asked;
static struct {
    double rows, cells, bytes;
} text; /* of the table, if the input is one */

void need_prepare(const char *command, const cli_options *options)
{
    phrase words = phrase_of("%s %s", command, options->operand_count ? *options->operands : "");
    for (own = USES; strncmp(own->command, words.text, strlen(own->command)) != 0;)
        own++;
    asked = options;
}

/* How many runs of other characters these part. */
static double count_runs(const uint8_t *head, size_t size, const char *separators)
{
    size_t runs = 0;
    for (size_t i = 0; i < size; i++)
        runs += !strchr(separators, head[i]) && (i == 0 || strchr(separators, head[i - 1]));
    return (double)runs;
}

void need_note_text(const uint8_t *head, size_t size, size_t whole)
{
    size = size < SAMPLE_BYTES ? size : SAMPLE_BYTES;
    double scale = (double)whole / (double)size;
    text.rows = scale * count_runs(head, size, "\r\n]");
    text.cells = scale * count_runs(head, size, "\r\n\t ,;|");
    text.bytes = (double)whole;
}

static _Thread_local struct {
    bool known;
    double bytes;
} stack_need;

/* The samples are held up to twice, as the stack and as its file, beside the work on them. */
void need_note_stack(const svdimg_stack *stack)
{
    static const double SAMPLE_BYTES_OF[] = {1, 1, 2, 2, 4, 8}, WORK_BYTES = 3, FIXED_BYTES = 64e6;
    stack_need.known = true;
    stack_need.bytes = !stack
                           ? 0
                           : FIXED_BYTES + (double)(stack->frames * stack->width * stack->height) *
                                               stack->channels *
                                               (2 * SAMPLE_BYTES_OF[stack->type] + WORK_BYTES);
}

void need_forget_stack(void)
{
    stack_need.known = false;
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

/* A target that is not a rank may lead to any. */
static double highest_rank(double stored, double side)
{
    bool whole = asked->given[OPTION_ERROR] || asked->given[OPTION_ENERGY] ||
                 asked->value[OPTION_LAYOUT] == SVDIMG_LAYOUT_WHOLE;
    double rank = fmax(stored, asked->value[OPTION_RANK]);
    for (size_t i = 0; i < asked->rank_count; i++)
        rank = fmax(rank, (double)asked->ranks[i]);
    return fmin(rank == 0 && whole ? side : rank, side);
}

phrase need_phrase(const svdimg_context *context, const char *file)
{
    svdimg_shortage seen = svdimg_last_shortage(context);
    if (stack_need.known)
        return phrase_of("%s %.0f MB",
                         stack_need.bytes > (double)seen.wanted ? "up to" : "at least",
                         ceil(fmax(stack_need.bytes, (double)seen.wanted) / 1e6));
    bool batch = asked->given[OPTION_RECURSIVE];
    double largest = fmax(file_bytes(file), text.bytes), held = own->holds_all && batch ? 2 : 0;
    for (size_t i = 0; own->holds_all && !batch && i < asked->operand_count; i++) {
        largest = fmax(largest, file_bytes(asked->operands[i]));
        held += file_bytes(asked->operands[i]) > 0;
    }
    double width = (double)seen.width, height = (double)seen.height;
    double channels = seen.channels ? seen.channels : 3, sample_bytes = seen.depth == 8 ? 1 : 2;
    double per_gram_entry = own->per_gram_entry;
    if (text.cells > 0) {
        width = text.cells / text.rows;
        height = text.rows;
        channels = 1;
        sample_bytes = sizeof(double);
        per_gram_entry += EXACT_SVD_ENTRY_BYTES;
    }
    double side = fmin(width, height), samples = width * height * channels;
    double need =
        largest * own->file_copies +
        samples * fmax(held, 1) * (sample_bytes * own->copies + own->per_sample) +
        side * side * channels * per_gram_entry +
        highest_rank((double)seen.rank, side) * (width + height) * channels * LAYER_ENTRY_BYTES +
        asked->settings.threads * THREAD_BYTES;
    if (asked->output && strcmp(own->command, "analyze") == 0)
        need += PAGE_BYTES + (double)asked->rank_count * CARD_BYTES +
                asked->settings.threads * CARD_THREAD_BYTES;
    /* A step that alone wants more comes on top of the rest. */
    need += (double)seen.wanted < need ? 0 : (double)seen.wanted;
    /* A picture whose file is itself past the limit may have kept its size hidden. */
    bool whole = samples > 0 || strcmp(own->command, "match") == 0;
    return phrase_of("%s %.0f MB", whole ? "up to" : "at least", ceil(need / 1e6));
}
