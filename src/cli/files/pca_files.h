/* What the pca command writes into its folder. Errors are printed here. */
#ifndef SVDIMG_CLI_FILES_PCA_FILES_H
#define SVDIMG_CLI_FILES_PCA_FILES_H

#include "cli/files/folder.h"

typedef struct {
    svdimg_context *context;
    svdimg_pca_kind kind;
    const char *title; /* of the plots */
    svdimg_table table;
    svdimg_image *images; /* the pictures, or NULL where the stack stands for them */
    size_t image_count;
    svdimg_stack stack;
    svdimg_pca pca;
    output_folder folder;
} pca_job;

/* Checks the names that are known before the fit. */
bool pca_files_check(const pca_job *job);
bool pca_files_write(const pca_job *job);

#endif
