/* Finds the command, runs it, and makes sure that its report was written. */
#include "base/limits.h"
#include "cli/command.h"
#include "cli/files/origin.h"
#include "cli/files/staging.h"
#include "cli/need.h"
#include "cli/print/message.h"
#include "cli/print/progress.h"
#include "cli/print/report.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static const cli_command *const commands[] = {
    &compress_command, &decompress_command, &info_command,    &truncate_command, &analyze_command,
    &export_command,   &compare_command,    &denoise_command, &pca_command,      &match_command,
};
enum { COMMAND_COUNT = sizeof commands / sizeof commands[0] };

static const cli_command *find_command(const char *name)
{
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        if (strcmp(commands[i]->name, name) == 0)
            return commands[i];
    return NULL;
}

static int show_version(void)
{
    printf("svdimg %s\nOpenBLAS kernels: %s\n", svdimg_version(), svdimg_blas_core());
    return EXIT_DONE;
}

static int show_commands(void)
{
    puts("Usage: svdimg COMMAND [OPTION]... FILE...\n\n"
         "Compresses and analyses pictures by truncated singular value decomposition.\n\n"
         "Commands:");
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        printf("  %-11s %s\n", commands[i]->name, commands[i]->summary);
    puts("\nExamples:\n"
         "  svdimg compress photo.jpg --rank 50     50 layers, into photo.svdz\n"
         "  svdimg compress photo.jpg --error 10%   the smallest rank under 10% error\n"
         "  svdimg decompress photo.svdz            into photo.decoded.png\n\n"
         "svdimg COMMAND --help lists a command's options.");
    return EXIT_DONE;
}

static int show_help(const cli_command *command)
{
    printf("Usage: svdimg %s [OPTION]... %s\n\n%s\nOptions:\n", command->name, command->operands,
           command->description);
    options_describe(command->options);
    printf("\nExamples:\n%s", command->examples);
    return EXIT_DONE;
}

static int run_command(const cli_command *command, int argc, char **argv)
{
    static cli_options options;
    options.library = or_exit(svdimg_options_create());
    if (!options_parse(command->name, command->options, argc, argv, &options))
        return EXIT_USAGE;
    if (options.given[OPTION_HELP])
        return show_help(command);
    if (options.given[OPTION_VERSION])
        return show_version();
    size_t count = options.operand_count;
    if (count < command->least || (command->most && count > command->most))
        return usage_error("%s takes %s, and got too %s; see svdimg %s --help", command->name,
                           command->operands, count < command->least ? "few" : "many",
                           command->name);
    messages_set_quiet(options.given[OPTION_QUIET]);
    reports_prepare(&options);
    need_prepare(command->name, &options);
    origins_prepare();
    staging_handle_signals();
    int status = command->run(&options);
    staging_discard(); /* what a failed command wrote */
    progress_end();
    return status;
}

static int dispatch(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "help") == 0)
        argv[1] = "--help";
    int place = options_find_command(argc, argv);
    const cli_command *command = place < argc ? find_command(argv[place]) : NULL;
    if (command) {
        memmove(argv + place, argv + place + 1, (size_t)(argc - place) * sizeof *argv);
        return run_command(command, argc - 1, argv);
    }
    if (argc > 1 && (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0))
        return show_commands();
    if (argc > 1 && strcmp(argv[1], "--version") == 0)
        return show_version();
    if (place < argc)
        return usage_error("'%s' is not a command; svdimg --help lists them", argv[place]);
    return usage_error("name a command, as in svdimg compress photo.jpg; see svdimg --help");
}

/* Otherwise a file could be opened as descriptor 1 or 2, and get a report written into it. Each
 * stand-in is open the wrong way, so that using it fails as it would have. */
static void occupy_closed_streams(void)
{
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            (void)!open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

int main(int argc, char **argv)
{
    static char error_buffer[BUFSIZ];
    setvbuf(stderr, error_buffer, _IOLBF, sizeof error_buffer);
    occupy_closed_streams();
    int status = dispatch(argc, argv);
    if (!reports_flush() && status == EXIT_DONE)
        status = EXIT_FAILED;
    /* Under an address-space limit a shared OpenBLAS may have workers stuck, which exit() would
     * wait for. */
    if (address_space_limit() != UINT64_MAX)
        _exit(status);
    return status;
}
