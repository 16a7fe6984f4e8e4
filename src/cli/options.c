#include "cli/options.h"

#include "cli/print/message.h"
#include "cli/values.h"

#include <ctype.h>
#include <getopt.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

enum { FIRST_COMMON = OPTION_MAX_MEMORY, OPERAND = 1, LONG_BASE = 256 };

typedef struct {
    const char *name, *help;
    const char *placeholder; /* of its value; NULL for a switch */
    const value_type *type;  /* NULL for text, which store_text() keeps */
    double value;            /* a switch's */
    char letter;
    bool passed; /* on to the library, as `library` */
    svdimg_option library;
} option_spec;

#define SWITCH .value = 1
#define TEXT(shown) .placeholder = (shown)
#define TAKES(shown, kind) .placeholder = (shown), .type = &kind##_type
#define PASSED(option) .passed = true, .library = SVDIMG_OPTION_##option
#define OPTION(id, long_name, line, ...) [OPTION_##id] = {long_name, .help = line, __VA_ARGS__},
static const option_spec specs[OPTION_COUNT] = {
#include "cli/option_list.h"
};

/* A command's own options and then the common ones, with getopt's view of them. */
typedef struct {
    option_use uses[OPTION_COUNT];
    struct option longs[OPTION_COUNT];
    char letters[2 * OPTION_COUNT];
    option_id by_letter[LONG_BASE];
    size_t count;
} option_set;

static void add_option(option_set *set, option_use use)
{
    const option_spec *spec = &specs[use.id];
    int takes = spec->placeholder ? required_argument : no_argument;
    set->uses[set->count] = use;
    set->longs[set->count++] = (struct option){spec->name, takes, NULL, LONG_BASE + (int)use.id};
    if (spec->letter) {
        set->by_letter[(unsigned char)spec->letter] = use.id;
        sprintf(strchr(set->letters, '\0'), takes ? "%c:" : "%c", spec->letter);
    }
}

static option_set options_of(const option_use *accepted)
{
    /* '-' hands over operands as they come, and ':' tells a missing value from a wrong name. */
    option_set set = {.letters = "-:"};
    for (; accepted->id != OPTION_NONE; accepted++)
        add_option(&set, *accepted);
    for (int id = FIRST_COMMON; id < OPTION_COUNT; id++)
        add_option(&set, (option_use){(option_id)id, NULL});
    return set;
}

const char *option_name(option_id id)
{
    return specs[id].name;
}

void options_describe(const option_use *accepted)
{
    option_set set = options_of(accepted);
    for (const option_use *use = set.uses; use->id != OPTION_NONE; use++) {
        const option_spec *spec = &specs[use->id];
        char letter[] = {'-', spec->letter, ',', '\0'}, name[32];
        snprintf(name, sizeof name, "--%s %s", spec->name,
                 spec->placeholder ? spec->placeholder : "");
        printf("  %3s %-19s %s\n", spec->letter ? letter : "", name,
               use->help ? use->help : spec->help);
    }
}

static bool store_ranks(char *list, cli_options *options)
{
    for (char *item; (item = strsep(&list, ","));) {
        char start[32];
        const char *dash = strchr(item, '-');
        snprintf(start, sizeof start, "%.*s", (int)strcspn(item, "-"), item);
        double first, last;
        if (!value_parse(&count_type, start, &first) ||
            !value_parse(&count_type, dash ? dash + 1 : item, &last) || last < first)
            return FAILED(
                NULL, "--rank takes whole numbers from 1 up and rising ranges, as 1-5,20, not '%s'",
                item);
        for (size_t rank = (size_t)first; rank <= (size_t)last; rank++) {
            if (options->rank_count == MAX_LISTED_RANKS)
                return FAILED(NULL, "--rank takes at most %d numbers", MAX_LISTED_RANKS);
            options->ranks[options->rank_count++] = rank;
        }
    }
    return true;
}

static bool store_text(option_id id, char *text, cli_options *options)
{
    if (id == OPTION_RANK_LIST)
        return store_ranks(text, options);
    if (id == OPTION_OUTPUT) {
        options->output = text;
        return *text || FAILED(NULL, "--output needs a name, and this one is empty");
    }
    if (options->label_count == MAX_LABELS)
        return FAILED(NULL, "--label can be given at most %d times", MAX_LABELS);
    options->labels[options->label_count++] = text;
    return true;
}

static bool refuse_value(const option_spec *spec, const char *text)
{
    char percent[32];
    double share;
    snprintf(percent, sizeof percent, "%s%%", text);
    if (spec->type->scan == share_type.scan && value_parse(spec->type, percent, &share))
        return FAILED(NULL, "--%s takes a share: write %s or %g", spec->name, percent, share);
    return FAILED(NULL, "--%s takes %s, not '%s'", spec->name, spec->type->wanted, text);
}

static bool store(option_id id, char *text, cli_options *options)
{
    const option_spec *spec = &specs[id];
    options->given[id] = true;
    options->value[id] = spec->value;
    if (spec->type && !value_parse(spec->type, text, &options->value[id]))
        return refuse_value(spec, text);
    if (spec->passed)
        svdimg_options_set(options->library, spec->library, options->value[id]);
    return !spec->placeholder || spec->type || store_text(id, text, options);
}

/* What people mean by a number after -q or -r, which take none. */
static const char *meant_by(int code)
{
    return code == 'q'   ? "; -q means --quiet, so for a quality write --quality "
           : code == 'r' ? "; -r means --recursive, so for a rank write --rank "
                         : "; put an option, such as --rank or --quality, before ";
}

/* A number that names no file has lost its option, and the rest would run with the wrong target. */
static bool is_stray_number(const char *word)
{
    double unused;
    return (value_parse(&amount_type, word, &unused) ||
            value_parse(&quality_type, word, &unused)) &&
           access(word, F_OK) != 0;
}

static bool refuse_option(const char *command, int code, const char *word)
{
    if (code == ':')
        return FAILED(NULL, "%s needs a value", word);
    if (optopt >= LONG_BASE)
        return FAILED(NULL, "--%s takes no value", specs[optopt - LONG_BASE].name);
    char letter[] = {'-', (char)optopt, '\0'};
    return FAILED(NULL, "%s has no option %s; see svdimg %s --help", command,
                  optopt ? letter : word, command);
}

static svdimg_settings settings_from(const cli_options *options)
{
    svdimg_settings settings = svdimg_default_settings();
    if (options->given[OPTION_THREADS])
        settings.threads = (int)fmin(options->value[OPTION_THREADS], MAX_THREADS);
    if (options->given[OPTION_MAX_MEMORY])
        settings.max_memory = (uint64_t)options->value[OPTION_MAX_MEMORY];
    if (options->given[OPTION_MAX_WORK])
        settings.max_work = (uint64_t)options->value[OPTION_MAX_WORK];
    return settings;
}

int options_find_command(int argc, char **argv)
{
    option_set set = {.letters = "+:"}; /* '+' stops at the first operand */
    for (int id = OPTION_NONE + 1; id < OPTION_COUNT; id++)
        add_option(&set, (option_use){(option_id)id, NULL});
    optind = 0;
    while (getopt_long(argc, argv, set.letters, set.longs, NULL) != -1)
        continue;
    return optind;
}

bool options_parse(const char *command, const option_use *accepted, int argc, char **argv,
                   cli_options *options)
{
    option_set set = options_of(accepted);
    options->operands = argv;
    optind = 0;
    for (int code, last = 0; (code = getopt_long(argc, argv, set.letters, set.longs, NULL)) != -1;
         last = code) {
        const char *next = argv[optind];
        if ((code == 'q' || code == 'r') && next && next[0] == '-' && next[1] == code &&
            isdigit((unsigned char)next[2]))
            return FAILED(NULL, "-%c takes no value%s%s", code, meant_by(code), next + 2);
        if (code == OPERAND && is_stray_number(optarg))
            return FAILED(NULL, "no file is named %s%s%s", optarg, meant_by(last), optarg);
        if (code == '?' || code == ':')
            return refuse_option(command, code, argv[optind - 1]);
        option_id id = code < LONG_BASE ? set.by_letter[code] : (option_id)(code - LONG_BASE);
        if (code == OPERAND)
            argv[options->operand_count++] = optarg;
        else if (!store(id, optarg, options))
            return false;
    }
    while (optind < argc)
        argv[options->operand_count++] = argv[optind++];
    options->settings = settings_from(options);
    return true;
}
