/* Starting the library, and OpenBLAS under it. Errors are printed here. */
#ifndef SVDIMG_CLI_ENGINE_H
#define SVDIMG_CLI_ENGINE_H

#include "cli/options.h"

/* A context with the user's settings, or NULL. Pass `solves` if it will decompose anything: that
 * readies OpenBLAS, which must happen at most once in a run, and may lower the thread count. */
svdimg_context *engine_start(const cli_options *options, bool solves);

/* For a command that makes its own contexts: how many threads they may have in all, or 0. */
int engine_threads(const cli_options *options, bool solves);

/* One whose memory limit bounds all that the calling thread holds. NULL if memory has run out. */
svdimg_context *engine_context(const svdimg_settings *settings);

#endif
