#include "cli/engine.h"

#include "cli/print/message.h"

#include <stdlib.h>

/* Linked statically, OpenBLAS starts after this, and so never starts a pool that we don't use. */
__attribute__((constructor(101))) static void spare_blas_pool(void)
{
    setenv("OPENBLAS_NUM_THREADS", "1", 1);
}

int engine_threads(const cli_options *options, bool solves)
{
    int threads = options->settings.threads;
    if (solves)
        threads = svdimg_prepare_blas(threads);
    if (!threads)
        print_error(NULL, "the memory limit leaves no room for the 135 MB of address space that "
                          "OpenBLAS needs; raise it (ulimit -v)");
    return threads;
}

svdimg_context *engine_context(const svdimg_settings *settings)
{
    svdimg_context *context = svdimg_context_create(settings);
    if (context)
        svdimg_count_outputs(context);
    return context;
}

svdimg_context *engine_start(const cli_options *options, bool solves)
{
    svdimg_settings settings = options->settings;
    settings.threads = engine_threads(options, solves);
    return settings.threads ? or_exit(engine_context(&settings)) : NULL;
}
