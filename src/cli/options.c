#include "cli/options.h"

#include "cli/print/message.h"
#include "cli/values.h"

#include <ctype.h>
#include <getopt.h>
#include <string.h>
#include <unistd.h>

enum { FIRST_COMMON = OPTION_MAX_MEMORY, OPERAND = 1, LONG_BASE = 256 };

static const struct {
    const char *name;
    char letter;
    const char *value, *help;
} specs[OPTION_COUNT] = {
    [OPTION_OUTPUT] = {"output", 'o', "OUT", "a file, a folder, or - for standard output"},
    [OPTION_RANK] = {"rank", 'k', "K", "keep the first K layers"},
    [OPTION_RANK_LIST] = {"rank", 'k', "K,...", "the ranks to show, such as 1,5,20"},
    [OPTION_ERROR] = {"error", 'e', "SHARE", "a relative error under this, such as 10% or 0.1"},
    [OPTION_ENERGY] = {"energy", 0, "SHARE", "the smallest rank that keeps this much energy"},
    [OPTION_PSNR] = {"psnr", 0, "DB", "the smallest file with at least this PSNR"},
    [OPTION_SIZE] = {"size", 0, "BYTES", "the best file of at most this size, such as 200k"},
    [OPTION_QUALITY] = {"quality", 0, "Q", "0 to 100, with no search (default 75)"},
    [OPTION_LAYOUT] = {"layout", 0, "NAME", "whole or patch"},
    [OPTION_FORMAT] = {"format", 0, "NAME", "png, jpg or pnm (default: by OUT's ending, or png)"},
    [OPTION_GRAY] = {"gray", 0, NULL, "turn the picture grey first"},
    [OPTION_STRIP] = {"strip", 0, NULL, "drop EXIF, XMP, IPTC and text; keep the profile"},
    [OPTION_NOISE] = {"noise", 0, "LEVELS", "the noise's standard deviation, in 8-bit levels"},
    [OPTION_COMPONENTS] = {"components", 0, "K", "keep this many components"},
    [OPTION_VARIANCE] = {"variance", 0, "SHARE", "keep enough components to explain this much"},
    [OPTION_STANDARDIZE] = {"standardize", 0, NULL, "scale each feature to a variance of 1"},
    [OPTION_NO_CENTER] = {"no-center", 0, NULL, "do not subtract the mean"},
    [OPTION_LABEL] = {"label", 0, "COLUMN", "a table's id or class, by name or number; repeatable"},
    [OPTION_RECURSIVE] = {"recursive", 'r', NULL, "walk folders, and mirror them under OUT"},
    [OPTION_SKIP_EXISTING] = {"skip-existing", 0, NULL, "pass over inputs whose output exists"},
    [OPTION_SKIP_IF_LARGER] = {"skip-if-larger", 0, NULL, "write nothing larger than its input"},
    [OPTION_MAX_WORK] = {"max-work", 0, "N", "limit on the decoder's multiplications, as 500G"},
    [OPTION_MAX_MEMORY] = {"max-memory", 0, "BYTES", "limit on memory (default: the machine's)"},
    [OPTION_JSON] = {"json", 0, NULL, "report in JSON, one line for each input"},
    [OPTION_FORCE] = {"force", 'f', NULL, "replace existing files, though never an input"},
    [OPTION_QUIET] = {"quiet", 'q', NULL, "no text report, notices or progress"},
    [OPTION_THREADS] = {"threads", 'j', "N", "use N threads (default: one for each core)"},
    [OPTION_HELP] = {"help", 'h', NULL, "show this help"},
    [OPTION_VERSION] = {"version", 0, NULL, "show the version"},
};

const char *option_name(option_id id)
{
    return specs[id].name;
}

/* The command's own options, then the common ones. Returns how many there are. */
static size_t list_options(const option_use *accepted, option_use all[OPTION_COUNT])
{
    size_t count = 0;
    for (; accepted && accepted->id != OPTION_NONE; accepted++)
        if ((int)accepted->id < FIRST_COMMON)
            all[count++] = *accepted;
    for (int id = FIRST_COMMON; id < OPTION_COUNT; id++)
        all[count++] = (option_use){(option_id)id, NULL};
    return count;
}

void options_describe(FILE *stream, const option_use *accepted)
{
    option_use all[OPTION_COUNT];
    for (size_t i = 0, count = list_options(accepted, all); i < count; i++) {
        option_id id = all[i].id;
        char letter[] = {'-', specs[id].letter, ',', '\0'}, name[32];
        snprintf(name, sizeof name, "--%s %s", specs[id].name,
                 specs[id].value ? specs[id].value : "");
        fprintf(stream, "  %3s %-19s %s\n", specs[id].letter ? letter : "", name,
                all[i].help ? all[i].help : specs[id].help);
    }
}

static bool parse_setting(option_id id, const char *text, svdimg_settings *settings)
{
    const char *name = specs[id].name;
    if (id == OPTION_THREADS) {
        size_t threads;
        if (!parse_count(name, text, &threads))
            return false;
        settings->threads = threads < MAX_THREADS ? (int)threads : MAX_THREADS;
        return true;
    }
    double amount;
    if (!parse_amount(name, text, &amount))
        return false;
    *(id == OPTION_MAX_WORK ? &settings->max_work : &settings->max_memory) = (uint64_t)amount;
    return true;
}

static bool add_label(const char *column, cli_options *options)
{
    if (options->label_count == MAX_LABELS) {
        usage_error("--label can be given at most %d times", MAX_LABELS);
        return false;
    }
    options->labels[options->label_count++] = column;
    return true;
}

static bool parse_value(option_id id, const char *text, cli_options *options)
{
    const char *name = specs[id].name;
    switch (id) {
    case OPTION_OUTPUT:
        options->output = text;
        if (!*text)
            usage_error("--output needs a name, and this one is empty");
        return *text;
    case OPTION_LABEL:
        return add_label(text, options);
    case OPTION_RANK:
        return parse_count(name, text, &options->rank);
    case OPTION_COMPONENTS:
        return parse_count(name, text, &options->components);
    case OPTION_RANK_LIST:
        return parse_counts(name, text, options->ranks, MAX_LISTED_RANKS, &options->rank_count);
    case OPTION_ERROR:
        return parse_share(name, text, false, &options->error);
    case OPTION_ENERGY:
        return parse_share(name, text, true, &options->energy);
    case OPTION_VARIANCE:
        return parse_share(name, text, true, &options->variance);
    case OPTION_PSNR:
        return parse_number(name, text, "dB", 1, 200, &options->psnr);
    case OPTION_QUALITY:
        return parse_number(name, text, "%", 0, 100, &options->quality);
    case OPTION_NOISE:
        return parse_number(name, text, "", 0, 255, &options->noise);
    case OPTION_SIZE:
        return parse_amount(name, text, &options->size);
    case OPTION_LAYOUT:
        return parse_layout(text, &options->layout);
    case OPTION_FORMAT:
        if (format_by_name(text, &options->format))
            return true;
        usage_error("--format takes png, jpg or pnm, not '%s'", text);
        return false;
    default:
        return parse_setting(id, text, &options->settings);
    }
}

typedef struct {
    struct option longs[OPTION_COUNT];
    char letters[2 * OPTION_COUNT];
    option_id by_letter[LONG_BASE];
    bool has_quality;
} getopt_tables;

static void fill_tables(const option_use *accepted, getopt_tables *tables)
{
    /* '-' hands over operands as they come, and ':' tells a missing value from a wrong name. */
    *tables = (getopt_tables){.letters = "-:"};
    char *end = tables->letters + 2;
    option_use all[OPTION_COUNT];
    for (size_t i = 0, count = list_options(accepted, all); i < count; i++) {
        option_id id = all[i].id;
        int takes = specs[id].value ? required_argument : no_argument;
        tables->longs[i] = (struct option){specs[id].name, takes, NULL, LONG_BASE + (int)id};
        tables->has_quality |= id == OPTION_QUALITY;
        if (!specs[id].letter)
            continue;
        tables->by_letter[(unsigned char)specs[id].letter] = id;
        *end++ = specs[id].letter;
        if (takes)
            *end++ = ':';
    }
}

/* The number in cwebp's `-q 75` or `-q75`, if that is what was just parsed. */
static const char *mistaken_quality(const char *last, const char *next)
{
    if (next && strncmp(next, "-q", 2) == 0 && isdigit((unsigned char)next[2]))
        return next + 2;
    bool is_number = next && *next && !next[strspn(next, "0123456789.")];
    return strcmp(last, "-q") == 0 && is_number && access(next, F_OK) != 0 ? next : NULL;
}

static void explain_mistake(const char *command, int code, const char *word)
{
    if (code == ':')
        usage_error("%s needs a value", word);
    else if (optopt >= LONG_BASE)
        usage_error("--%s takes no value", specs[optopt - LONG_BASE].name);
    else if (optopt)
        usage_error("%s has no option -%c; see svdimg %s --help", command, optopt, command);
    else
        usage_error("%s has no option %s; see svdimg %s --help", command, word, command);
}

bool options_parse(const char *command, const option_use *accepted, int argc, char **argv,
                   cli_options *options)
{
    getopt_tables tables;
    fill_tables(accepted, &tables);
    *options = (cli_options){.operands = argv, .settings = svdimg_default_settings()};
    for (int code; (code = getopt_long(argc, argv, tables.letters, tables.longs, NULL)) != -1;) {
        if (code == OPERAND) {
            argv[options->operand_count++] = optarg;
            continue;
        }
        if (code == '?' || code == ':') {
            explain_mistake(command, code, argv[optind - 1]);
            return false;
        }
        const char *quality = code == 'q' && tables.has_quality
                                  ? mistaken_quality(argv[optind - 1], argv[optind])
                                  : NULL;
        if (quality) {
            usage_error("-q means --quiet; for a quality, write --quality %s", quality);
            return false;
        }
        option_id id = code < LONG_BASE ? tables.by_letter[code] : (option_id)(code - LONG_BASE);
        options->given[id] = true;
        if (specs[id].value && !parse_value(id, optarg, options))
            return false;
    }
    while (optind < argc)
        argv[options->operand_count++] = argv[optind++];
    return true;
}
