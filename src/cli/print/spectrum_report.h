/* What analyze prints, as text or as JSON. */
#ifndef SVDIMG_CLI_PRINT_SPECTRUM_REPORT_H
#define SVDIMG_CLI_PRINT_SPECTRUM_REPORT_H

#include "cli/files/subject.h"

typedef struct {
    subject source;
    double target;
    svdimg_rank_figures smallest;
    size_t ranks[MAX_LISTED_RANKS], rank_count; /* rising, with no repeats */
    const char *folder;                         /* NULL where nothing was written */
    double peaks[MAX_LISTED_RANKS];             /* of the layers that were written */
} spectrum_report;

void spectrum_report_text(const spectrum_report *report);
void spectrum_report_json(const spectrum_report *report);

#endif
