/* The memory that a whole command needs, for the message that refuses it. Only the library's count
 * of what is really allocated refuses anything, so these estimates can afford to be generous. */
#ifndef SVDIMG_CLI_NEED_H
#define SVDIMG_CLI_NEED_H

#include "cli/options.h"
#include "cli/print/text.h"

void need_prepare(const char *command, const cli_options *options);

/* Takes a table's shape from its first bytes, and the size of all of it. */
void need_note_text(const uint8_t *head, size_t size, size_t whole);

/* Says that this thread works on a stack: of this shape, or NULL while that is unknown. */
void need_note_stack(const svdimg_stack *stack);
void need_forget_stack(void);

phrase limit_phrase(void);

/* "up to 227 MB", after the context's limit has refused a call about this file, which may be NULL.
 */
phrase need_phrase(const svdimg_context *context, const char *file);

#endif
