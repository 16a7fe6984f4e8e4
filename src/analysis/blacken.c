#include "analysis/blacken.h"

#include "image/sample.h"

static bool is_unseen(const svdimg_image *image, size_t index)
{
    return 2 * 255 * sample_at(image->alpha, image->depth, index) < sample_peak(image->depth);
}

bool hides_colour(const svdimg_image *image)
{
    for (int c = 0; image->alpha && c < image->channels; c++)
        for (size_t i = 0; i < image->width * image->height; i++)
            if (is_unseen(image, i) && sample_at(image->planes[c], image->depth, i))
                return true;
    return false;
}

void blacken_hidden(svdimg_image *image)
{
    for (int c = 0; image->alpha && c < image->channels; c++)
        for (size_t i = 0; i < image->width * image->height; i++)
            if (is_unseen(image, i))
                sample_set(image->planes[c], image->depth, i, 0);
}
