/* From a stack's file to its samples, its description, or a file of lower rank. A rank of 0 means
 * all, and any other keeps that many eigenpictures of each group. */
#ifndef SVDIMG_STACK_DECODER_H
#define SVDIMG_STACK_DECODER_H

#include "stack/file.h"

/* Of the picture that one frame makes, but with the whole file's rank and bytes. */
svdimg_status stack_info(svdimg_context *context, const stack_file *contents, size_t file_size,
                         svdimg_info *info);

/* The frame counts from 1, and 0 means all. The caller frees the stack even after a failure. */
svdimg_status stack_describe(svdimg_context *context, const stack_file *contents, size_t frame,
                             svdimg_stack *stack);
svdimg_status stack_decode(svdimg_context *context, const stack_file *contents, size_t rank,
                           size_t frame, svdimg_stack *stack);

svdimg_status stack_truncate(svdimg_context *context, const stack_file *contents, size_t rank,
                             svdimg_bytes *file);

#endif
