/* The parser of options. option_list.h has the options themselves. */
#ifndef SVDIMG_CLI_OPTIONS_H
#define SVDIMG_CLI_OPTIONS_H

#include "base/scoped.h"
#include "svdimg.h"

#include <stdio.h>

typedef enum {
    OPTION_NONE,
#define OPTION(id, ...) OPTION_##id,
#include "cli/option_list.h"
#undef OPTION
    OPTION_COUNT,
} option_id;

/* An option that a command takes, and its line of help there: NULL for the usual line. */
typedef struct {
    option_id id;
    const char *help;
} option_use;

enum { MAX_LISTED_RANKS = 256, MAX_LABELS = 256, MAX_THREADS = 64 };

typedef struct {
    bool given[OPTION_COUNT];
    double value[OPTION_COUNT]; /* in range if given, and 0 if not; shares count from 0 to 1 */
    svdimg_options *library;    /* those that are PASSED */
    svdimg_settings settings;
    char **operands;
    size_t operand_count;
    const char *output;
    const char *labels[MAX_LABELS];
    size_t label_count;
    size_t ranks[MAX_LISTED_RANKS], rank_count; /* in the order typed */
} cli_options;

/* The place of the first word that is neither an option nor an option's value, or argc. */
int options_find_command(int argc, char **argv);

/* Parses argv[1] onwards into zeroed options, whose `library` the caller provides. Reuses argv to
 * hold the operands, and reports a usage error itself. */
bool options_parse(const char *command, const option_use *accepted, int argc, char **argv,
                   cli_options *options);

/* Lists the accepted options and the common ones, for --help. */
void options_describe(const option_use *accepted);

/* The long name, without its dashes. */
const char *option_name(option_id id);

#endif
