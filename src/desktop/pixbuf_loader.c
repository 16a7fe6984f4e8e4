/* A gdk-pixbuf loader, through which GTK's viewers and file dialogs show .svdz files. */
#include "svdimg.h"

#define GDK_PIXBUF_ENABLE_BACKEND
#include <gdk-pixbuf/gdk-pixbuf.h>

SVDIMG_API void fill_vtable(GdkPixbufModule *module);
SVDIMG_API void fill_info(GdkPixbufFormat *format);

/* The checksum is at a file's end, so nothing is decoded until all of it has come. */
typedef struct {
    GdkPixbufModuleSizeFunc choose_size;
    GdkPixbufModulePreparedFunc prepared;
    GdkPixbufModuleUpdatedFunc updated;
    gpointer caller;
    GString *file;
} loading;

static gpointer begin_load(GdkPixbufModuleSizeFunc choose_size,
                           GdkPixbufModulePreparedFunc prepared, GdkPixbufModuleUpdatedFunc updated,
                           gpointer caller, GError **error)
{
    (void)error;
    loading *load = g_new(loading, 1);
    *load = (loading){choose_size, prepared, updated, caller, g_string_new(NULL)};
    return load;
}

static gboolean load_increment(gpointer load, const guchar *bytes, guint size, GError **error)
{
    (void)error;
    g_string_append_len(((loading *)load)->file, (const char *)bytes, size);
    return TRUE;
}

/* A pixbuf is always RGB, so a profile for grey would not fit it. */
static void attach_profile(GdkPixbuf *pixbuf, const svdimg_image *image)
{
    const svdimg_bytes *profile = svdimg_metadata_find(&image->metadata, SVDIMG_META_ICC);
    if (!profile || image->channels == 1)
        return;
    g_autofree char *text = g_base64_encode(profile->data, profile->size);
    gdk_pixbuf_set_option(pixbuf, "icc-profile", text);
}

static void free_pixels(guchar *data, gpointer unused)
{
    (void)unused;
    svdimg_pixels_free(&(svdimg_pixels){.data = data});
}

static svdimg_status deliver(svdimg_context *context, const loading *load,
                             const svdimg_image *image)
{
    svdimg_pixels pixels = {.channels = image->alpha ? 4 : 3};
    svdimg_status status = svdimg_image_to_pixels(context, image, &pixels);
    if (status != SVDIMG_OK)
        return status;
    int width = (int)pixels.width, height = (int)pixels.height;
    g_autoptr(GdkPixbuf) pixbuf =
        gdk_pixbuf_new_from_data(pixels.data, GDK_COLORSPACE_RGB, image->alpha != NULL, 8, width,
                                 height, (int)pixels.stride, free_pixels, NULL);
    attach_profile(pixbuf, image);
    if (load->prepared)
        load->prepared(pixbuf, NULL, load->caller);
    if (load->updated)
        load->updated(pixbuf, 0, 0, width, height, load->caller);
    return SVDIMG_OK;
}

static svdimg_status decode(svdimg_context *context, svdimg_options *options, const loading *load)
{
    const GString *file = load->file;
    svdimg_info info;
    svdimg_status status = svdimg_inspect(context, file->str, file->len, &info, NULL);
    if (status != SVDIMG_OK)
        return status;
    int width = (int)info.width, height = (int)info.height;
    if (load->choose_size)
        load->choose_size(&width, &height, load->caller);
    if (width <= 0 || height <= 0)
        return SVDIMG_OK; /* the caller only asked how large it is */

    /* The least that serves both sides. gdk-pixbuf scales the rest of the way. */
    uint64_t longer = MAX(info.width, info.height);
    uint64_t fit =
        MAX(longer * (uint64_t)width / info.width, longer * (uint64_t)height / info.height);
    svdimg_options_set(options, SVDIMG_OPTION_FIT, (double)fit);
    svdimg_image image;
    status = svdimg_decompress_with(context, file->str, file->len, options, &image);
    if (status == SVDIMG_OK)
        status = deliver(context, load, &image);
    svdimg_image_free(&image);
    return status;
}

static GdkPixbufError error_of(svdimg_status status)
{
    if (status == SVDIMG_OUT_OF_MEMORY || status == SVDIMG_OVER_LIMIT)
        return GDK_PIXBUF_ERROR_INSUFFICIENT_MEMORY;
    return status == SVDIMG_DAMAGED ? GDK_PIXBUF_ERROR_CORRUPT_IMAGE
                                    : GDK_PIXBUF_ERROR_UNKNOWN_TYPE;
}

static gboolean stop_load(gpointer argument, GError **error)
{
    g_autofree loading *load = argument;
    svdimg_context *context = svdimg_context_create(NULL);
    svdimg_options *options = svdimg_options_create();
    bool ready = context && options;
    svdimg_status status = ready ? decode(context, options, load) : SVDIMG_OUT_OF_MEMORY;
    if (status != SVDIMG_OK)
        g_set_error_literal(error, GDK_PIXBUF_ERROR, (int)error_of(status),
                            ready ? svdimg_message(context) : "out of memory");
    svdimg_options_free(options);
    svdimg_context_free(context);
    g_string_free(load->file, TRUE);
    return status == SVDIMG_OK;
}

void fill_vtable(GdkPixbufModule *module)
{
    module->begin_load = begin_load;
    module->load_increment = load_increment;
    module->stop_load = stop_load;
}

void fill_info(GdkPixbufFormat *format)
{
    static GdkPixbufModulePattern signatures[] = {{"\x89SVZ", NULL, 100}, {0}};
    static char *mime_types[] = {"image/x-svdz", NULL}, *extensions[] = {"svdz", NULL};
    format->name = "svdz";
    format->signature = signatures;
    format->description = "svdimg picture";
    format->mime_types = mime_types;
    format->extensions = extensions;
    format->flags = GDK_PIXBUF_FORMAT_THREADSAFE;
    format->license = "MIT";
}
