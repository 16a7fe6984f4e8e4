/* What `info` says of a container. The Python package's info() gives the same JSON. */
#ifndef SVDIMG_CLI_PRINT_CONTENTS_H
#define SVDIMG_CLI_PRINT_CONTENTS_H

#include "cli/print/report.h"

/* In the metadata of the whole, or of any frame. */
bool stack_has_location(const svdimg_stack *stack);

/* For a single picture the stack has no frames, and only holds the metadata. */
void describe_contents(reporter *out, const svdimg_info *info, const svdimg_stack *stack);

#endif
