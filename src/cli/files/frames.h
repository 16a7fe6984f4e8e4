/* An input that may be a picture or a stack. Errors are printed here. */
#ifndef SVDIMG_CLI_FILES_FRAMES_H
#define SVDIMG_CLI_FILES_FRAMES_H

#include "cli/files/input.h"
#include "cli/files/listing.h"

/* One of the two, or neither if it is zeroed. */
typedef struct {
    svdimg_image image;
    svdimg_stack stack; /* has no frames unless the input is one */
} input_frames;

/* As input_decode(). What is no picture, such as a matrix of floats, is a stack too. */
bool frames_decode(svdimg_context *context, const cli_options *options, input_file *input,
                   input_frames *frames);
void frames_free(input_frames *frames);

/* Makes a picture a stack of one frame. */
bool frames_make_stack(svdimg_context *context, const char *path, input_frames *frames);

/* One stack from all the files, whose names its frames keep. `whole` gets their size and origin. */
bool frames_gather(svdimg_context *context, const cli_options *options, const path_list *files,
                   input_file *whole, svdimg_stack *stack);

/* As its namesake for metadata, on that of the whole and of every frame. */
void stack_strip(svdimg_stack *stack);

/* A view of some of the frames, which borrows everything. */
svdimg_stack stack_view(const svdimg_stack *stack, size_t first, size_t count);

#endif
