/* What the pca command prints. */
#ifndef SVDIMG_CLI_PRINT_PCA_REPORT_H
#define SVDIMG_CLI_PRINT_PCA_REPORT_H

#include "cli/options.h"

/* The table is empty unless it is what was fitted. */
void pca_report_json(const cli_options *options, const svdimg_pca *pca, const svdimg_table *table);
void pca_report_text(const cli_options *options, const svdimg_pca *pca, const svdimg_table *table);

#endif
