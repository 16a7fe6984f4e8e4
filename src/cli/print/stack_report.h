/* The parts that reports on stacks share, in text and in JSON. */
#ifndef SVDIMG_CLI_PRINT_STACK_REPORT_H
#define SVDIMG_CLI_PRINT_STACK_REPORT_H

#include "cli/print/report.h"

/* "198 frames of 100 x 100, grey, uint16". The stack needs no samples. */
void describe_stack(reporter *out, const svdimg_stack *stack);

/* Two lines of text, with `between` between them. The stack gives the worst frame's name. */
void describe_stack_errors(reporter *out, const svdimg_stack *stack,
                           const svdimg_stack_errors *errors, const char *between);

void describe_stack_storage(reporter *out, const svdimg_stack *stack, const svdimg_info *info);

#endif
