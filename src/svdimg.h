/* libsvdimg: picture compression by truncated singular value decomposition.
 *
 * The library works memory to memory. It never prints or exits, and opens no file but those that
 * give the system's limits.
 *
 * Failure. A call that can fail returns a status, and svdimg_message() then gives the cause in one
 * line. After a failure the call's outputs are empty: they need no freeing, and freeing is safe.
 *
 * Ownership. Inputs are borrowed for the length of the call. Outputs belong to the caller, who
 * releases each with the _free function of its type. These accept a zeroed struct, and leave one.
 *
 * Threads. A context serves one call at a time. Calls on separate contexts may run at once, and may
 * share their inputs. No result depends on the number of threads.
 *
 * Figures. Samples count as 0 to 1 whatever their depth, and alpha is left out. So are fully
 * transparent pixels in the patch layout, which does not keep their colour.
 *
 * Not promised: the bytes that the encoder writes may differ between machines and versions. The
 * pixels that a given file decodes to never do. */
#ifndef SVDIMG_H
#define SVDIMG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SVDIMG_VERSION "1.1.0"

#define SVDIMG_MAX_SIDE 65535
#define SVDIMG_MAX_PIXELS (1u << 28)
#define SVDIMG_MAX_CHANNELS 3

#define SVDIMG_API __attribute__((visibility("default")))
#define SVDIMG_CHECKED SVDIMG_API __attribute__((warn_unused_result))

/* ---- Status and context ---- */

typedef enum {
    SVDIMG_OK,
    SVDIMG_BAD_ARGUMENT,   /* the request makes no sense for this input */
    SVDIMG_UNRECOGNISED,   /* the bytes are of no kind that the call knows */
    SVDIMG_UNSUPPORTED,    /* a known kind or feature that svdimg does not read */
    SVDIMG_DAMAGED,        /* cut off, corrupt or malformed */
    SVDIMG_OVER_LIMIT,     /* past a fixed limit, or one of the settings */
    SVDIMG_OUT_OF_MEMORY,  /* an allocation failed */
    SVDIMG_UNREACHABLE,    /* the target can't be met; the message names the nearest that can */
    SVDIMG_NO_CONVERGENCE, /* LAPACK gave up */
    SVDIMG_CANCELLED,      /* by svdimg_cancel(), or by the progress function */
} svdimg_status;

/* Zero in any field means its default. */
typedef struct {
    int threads; /* default: the cores that this process may use */
    uint64_t
        max_memory;    /* bytes for one call; default: the machine's or container's, or ulimit's */
    uint64_t max_work; /* multiplications for decoding one file, beyond what its size explains */
} svdimg_settings;

/* Holds the settings, the worker threads and the last message. */
typedef struct svdimg_context svdimg_context;

typedef struct {
    uint8_t *data;
    size_t size;
} svdimg_bytes;

/* The version of the library in use, which under dynamic linking may not be SVDIMG_VERSION. */
SVDIMG_API const char *svdimg_version(void);

SVDIMG_API svdimg_settings svdimg_default_settings(void);

/* NULL settings are the defaults. Returns NULL when out of memory. */
SVDIMG_API svdimg_context *svdimg_context_create(const svdimg_settings *settings);
SVDIMG_API void svdimg_context_free(svdimg_context *context);

/* The cause of the last failure. Valid until the next call on this context. */
SVDIMG_API const char *svdimg_message(const svdimg_context *context);

/* Told how far a call has come, from 0 to 1: an estimate, which never goes back. It runs on the
 * calling thread, many times in a long call, and must not use the context. False cancels. */
typedef bool svdimg_progress(void *argument, double done);

/* For every later call on the context. NULL removes it. */
SVDIMG_API void svdimg_set_progress(svdimg_context *context, svdimg_progress *progress,
                                    void *argument);

/* Makes the call now running on the context end soon, with SVDIMG_CANCELLED unless it was all but
 * done. Any thread or signal handler may call this. Later calls are not affected. */
SVDIMG_API void svdimg_cancel(svdimg_context *context);

/* Allocates the bytes, and leaves them unset. */
SVDIMG_CHECKED svdimg_status svdimg_bytes_create(svdimg_context *context, size_t size,
                                                 svdimg_bytes *bytes);
SVDIMG_API void svdimg_bytes_free(svdimg_bytes *bytes);

/* Makes max_memory bound a whole job: from now on the outputs of the context's calls count too,
 * until this thread frees them. Use and free the context on this thread alone. */
SVDIMG_API void svdimg_count_outputs(svdimg_context *context);

/* What was known when max_memory refused the last call, for estimating the need of a whole job. */
typedef struct {
    uint64_t wanted;      /* the bytes that would have been held; 0 if it refused nothing */
    size_t width, height; /* of the first picture whose header the context read; or 0 */
    int channels, depth;  /* the most of any since, with alpha; or 0 */
    size_t rank;          /* the highest of a whole-layout container; or 0 */
} svdimg_shortage;

SVDIMG_API svdimg_shortage svdimg_last_shortage(const svdimg_context *context);

/* Optional. The library holds OpenBLAS to one thread while a call that uses it is running, and then
 * puts the count back. This sets it to one for good, and is for the start of a program.
 *
 * Returns how many of `threads` can work at once on such calls: 1 where OpenBLAS is a serial build
 * or the address space is limited, and 0 where that limit leaves OpenBLAS no room. Reading,
 * writing, decoding and comparing never use OpenBLAS. */
SVDIMG_API int svdimg_prepare_blas(int threads);

/* The name of the kernels that OpenBLAS chose for this processor. */
SVDIMG_API const char *svdimg_blas_core(void);

/* ---- Options ---- */

/* Each call says which of these it heeds, and checks their values. New ones come at the end. */
typedef enum {
    SVDIMG_OPTION_LAYOUT,  /* a svdimg_layout */
    SVDIMG_OPTION_QUALITY, /* this and the next five are the targets of svdimg_target */
    SVDIMG_OPTION_RANK,
    SVDIMG_OPTION_ERROR,
    SVDIMG_OPTION_ENERGY,
    SVDIMG_OPTION_PSNR,
    SVDIMG_OPTION_SIZE,
    SVDIMG_OPTION_HEADER,     /* 1 if a table's first row names its columns, 0 if it is data */
    SVDIMG_OPTION_DECIMAL,    /* a table's decimal mark: '.' or ',' */
    SVDIMG_OPTION_FIT,        /* the most pixels on a picture's longer side */
    SVDIMG_OPTION_LOSSLESS,   /* 1 for the target of a largest error of 0 */
    SVDIMG_OPTION_MAX_ERROR,  /* the target of that name */
    SVDIMG_OPTION_FRAME,      /* the one frame of a stack to decode, counted from 1 */
    SVDIMG_OPTION_FRAME_AXIS, /* an array's frames lie along axis 0, or -1 for the last */
    SVDIMG_OPTION_KEEP_ALPHA, /* 1 to store a picture's alpha even where all is opaque */
    SVDIMG_OPTION_KEPT_ONLY,  /* 1 if a fit need not find the components that it drops */
    SVDIMG_OPTION_COUNT,      /* grows from release to release */
} svdimg_option;

/* A set of options, at first empty. An option that is not set has its default, and a call given
 * NULL takes every default. Calls only read it, so they may share one. */
typedef struct svdimg_options svdimg_options;

/* Returns NULL when out of memory. */
SVDIMG_API svdimg_options *svdimg_options_create(void);
SVDIMG_API void svdimg_options_free(svdimg_options *options);

/* SVDIMG_UNSUPPORTED if the library in use is too old to know the option. */
SVDIMG_API svdimg_status svdimg_options_set(svdimg_options *options, svdimg_option option,
                                            double value);

/* ---- Pictures ---- */

/* The numbers are stored in files. docs/format.md gives the bytes of each kind. */
typedef enum {
    SVDIMG_META_ICC = 1,        /* an ICC profile */
    SVDIMG_META_GAMMA,          /* the body of PNG's gAMA */
    SVDIMG_META_CHROMATICITIES, /* cHRM */
    SVDIMG_META_SRGB,           /* sRGB */
    SVDIMG_META_CICP,           /* cICP */
    SVDIMG_META_DENSITY,        /* pHYs */
    SVDIMG_META_EXIF,           /* from the TIFF header on */
    SVDIMG_META_XMP,            /* the packet */
    SVDIMG_META_IPTC,           /* Photoshop image resources */
    SVDIMG_META_TEXT,           /* a keyword, a zero byte, and text */
    SVDIMG_META_EXTENDED_XMP, /* the part of a JPEG's XMP that its first segment has no room for */
    SVDIMG_META_NAME,         /* the name of a frame's file, with no folder */
    SVDIMG_META_ARRANGEMENT,  /* how a stack lay in its file or files */
} svdimg_metadata_kind;

typedef struct {
    svdimg_metadata_kind kind;
    svdimg_bytes bytes;
} svdimg_metadata_item;

typedef struct {
    svdimg_metadata_item *items;
    size_t count;
} svdimg_metadata;

/* Each channel is a matrix of its own: height rows of width samples with no padding, as uint8_t or,
 * at depth 16, uint16_t. A caller may point the planes at its own memory, and then does not pass
 * the picture to svdimg_image_free() or svdimg_image_to_gray(). */
typedef struct {
    size_t width, height;
    int channels; /* 1 for grey; 3 for red, green and blue */
    int depth;    /* 8 or 16 */
    void *planes[SVDIMG_MAX_CHANNELS];
    void *alpha; /* like a plane, not premultiplied; NULL where all is opaque */
    svdimg_metadata metadata;
} svdimg_image;

typedef enum {
    SVDIMG_PNG,
    SVDIMG_JPEG,
    SVDIMG_PNM,
    SVDIMG_BMP,
    SVDIMG_TIFF,
    SVDIMG_NPY
} svdimg_format;

/* Things that a call did and a user should hear of, as bits. */
enum {
    SVDIMG_NOTICE_EXTRA_PICTURES = 1 << 0,   /* data behind the picture, such as a video, went */
    SVDIMG_NOTICE_FROM_CMYK = 1 << 1,        /* CMYK was converted to sRGB */
    SVDIMG_NOTICE_FLATTENED = 1 << 2,        /* alpha was composited on white */
    SVDIMG_NOTICE_DEPTH_REDUCED = 1 << 3,    /* 16 bits were rounded to 8 */
    SVDIMG_NOTICE_METADATA_DROPPED = 1 << 4, /* some metadata was unreadable, or has no place */
    SVDIMG_NOTICE_RANK_LOWERED = 1 << 5,     /* the rank asked for was above min(m, n) */
    SVDIMG_NOTICE_RANK_RAISED = 1 << 6,      /* rounding to pixel levels called for more layers */
    SVDIMG_NOTICE_STRETCHED = 1 << 7, /* signed or floating-point samples became 16-bit levels */
};

/* Allocates the planes, and leaves their samples unset. */
SVDIMG_CHECKED svdimg_status svdimg_image_create(svdimg_context *context, size_t width,
                                                 size_t height, int channels, int depth, bool alpha,
                                                 svdimg_image *image);
SVDIMG_API void svdimg_image_free(svdimg_image *image);

/* Copy row y from or to interleaved samples: grey or R, G, B, then alpha if the picture has it. */
SVDIMG_API void svdimg_image_set_row(svdimg_image *image, size_t y, const void *interleaved);
SVDIMG_API void svdimg_image_get_row(const svdimg_image *image, size_t y, void *interleaved);

/* Interleaved pixels, not premultiplied. Zero in the last three fields means the default. */
typedef struct {
    void *data; /* uint8_t or, at depth 16, uint16_t in the machine's byte order */
    size_t width, height;
    size_t stride; /* bytes from one row to the next; default: no padding */
    int channels;  /* 1 grey, 2 grey and alpha, 3 RGB, 4 RGBA (the default) */
    int depth;     /* 8 (the default) or 16 */
} svdimg_pixels;

/* Makes a picture from a copy of the pixels. */
SVDIMG_CHECKED svdimg_status svdimg_image_from_pixels(svdimg_context *context,
                                                      const svdimg_pixels *pixels,
                                                      svdimg_image *image);

/* Fills the pixels, in the channels and depth that they name. Colour that has no place becomes
 * luma, and alpha that has none is composited on white. No colour profile is applied. A caller's
 * buffer must have the picture's size. With NULL data, the call allocates a buffer for
 * svdimg_pixels_free(), and sets the other fields. A failure leaves the struct as it was. */
SVDIMG_CHECKED svdimg_status svdimg_image_to_pixels(svdimg_context *context,
                                                    const svdimg_image *image,
                                                    svdimg_pixels *pixels);
SVDIMG_API void svdimg_pixels_free(svdimg_pixels *pixels);

/* 0.299 R + 0.587 G + 0.114 B, in place. An RGB profile goes, as it no longer fits the pixels. */
SVDIMG_API void svdimg_image_to_gray(svdimg_image *image);

/* Scales a size down, in proportion, to at most `pixels` on its longer side. 0 sets no bound. */
SVDIMG_API void svdimg_fit_size(size_t pixels, size_t *width, size_t *height);

/* A copy of that size, in which each pixel is the mean of the area that it covers, weighted by
 * alpha. It has the metadata that svdimg_metadata_strip() leaves, with the density scaled. */
SVDIMG_CHECKED svdimg_status svdimg_image_fit(svdimg_context *context, const svdimg_image *image,
                                              size_t pixels, svdimg_image *fitted);

/* Appends a copy of the bytes. */
SVDIMG_CHECKED svdimg_status svdimg_metadata_add(svdimg_context *context, svdimg_metadata *metadata,
                                                 svdimg_metadata_kind kind, const void *data,
                                                 size_t size);
/* The first item of that kind, or NULL. */
SVDIMG_API const svdimg_bytes *svdimg_metadata_find(const svdimg_metadata *metadata,
                                                    svdimg_metadata_kind kind);
/* Removes EXIF, XMP, IPTC and text. What describes colour and pixel density stays, and so do a
 * name and an arrangement. */
SVDIMG_API void svdimg_metadata_strip(svdimg_metadata *metadata);
SVDIMG_API bool svdimg_metadata_has_location(const svdimg_metadata *metadata);
SVDIMG_API void svdimg_metadata_free(svdimg_metadata *metadata);

/* Reads PNG, JPEG, TIFF, NPY, BMP, GIF, or binary PGM or PPM, going by the content, and turns the
 * picture upright. Stacks and other picture formats are SVDIMG_UNSUPPORTED, and anything else is
 * SVDIMG_UNRECOGNISED. Notices are added to *notices, which may be NULL. */
SVDIMG_CHECKED svdimg_status svdimg_read_image(svdimg_context *context, const void *data,
                                               size_t size, svdimg_image *image, unsigned *notices);

/* Writes the picture, with all the metadata that the format holds. Quality, 1 to 100, is JPEG's.
 * An HDR picture with no ICC profile is SVDIMG_UNSUPPORTED as JPEG, which can't describe it. */
SVDIMG_CHECKED svdimg_status svdimg_write_image(svdimg_context *context, const svdimg_image *image,
                                                svdimg_format format, int quality,
                                                svdimg_bytes *file, unsigned *notices);

/* ---- Errors ---- */

/* How far a copy B is from a picture A. A relative error is infinite where only A is all black, and
 * the PSNR is infinite where there is no error. */
typedef struct {
    double frobenius; /* |A - B| */
    double relative;  /* |A - B| / |A| */
    double psnr;
    double channels[SVDIMG_MAX_CHANNELS]; /* the relative error of each alone */
} svdimg_errors;

/* The two must agree in size. Their depths may differ, and grey is compared with each channel of
 * colour. Pixels that are fully transparent in both are left out. Unless NULL, *ssim gets the mean
 * SSIM of the luma, in a Gaussian window of width 1.5. */
SVDIMG_CHECKED svdimg_status svdimg_compare(svdimg_context *context, const svdimg_image *a,
                                            const svdimg_image *b, svdimg_errors *errors,
                                            double *ssim);

/* ---- The SVD of a plain matrix ---- */

typedef enum {
    SVDIMG_ENTRIES_UINT8,
    SVDIMG_ENTRIES_INT8,
    SVDIMG_ENTRIES_UINT16,
    SVDIMG_ENTRIES_INT16,
    SVDIMG_ENTRIES_FLOAT,
    SVDIMG_ENTRIES_DOUBLE,
} svdimg_entry_type;

#define SVDIMG_MAX_AXES 4

/* Numbers as NumPy holds them, aligned and in the machine's byte order. */
typedef struct {
    void *data; /* the entry whose indices are all 0 */
    svdimg_entry_type type;
    int axes;
    size_t shape[SVDIMG_MAX_AXES];
    ptrdiff_t strides[SVDIMG_MAX_AXES]; /* in bytes, of either sign */
} svdimg_array;

/* The matrix is near the sum of sigma[k] u[k] v[k]^T, strongest layer first. The largest entry of
 * each v[k] is positive. */
typedef struct {
    size_t rows, columns, rank;
    double *sigma; /* rank values */
    double *u;     /* rank vectors of `rows` entries, one after another */
    double *v;     /* rank vectors of `columns` entries */
    double error;  /* the Frobenius norm of what the layers leave out */
} svdimg_factors;

/* The truncated SVD of an array of two axes, which is read where it lies. Its entries are finite,
 * and taken unscaled. The error is within 1 part in 10^4 of the least that any matrix of that rank
 * has. Heeds exactly one of SVDIMG_OPTION_RANK, from 1 to min(rows, columns), and
 * SVDIMG_OPTION_ERROR, for the smallest rank whose relative error is strictly under that share. */
SVDIMG_CHECKED svdimg_status svdimg_svd_with(svdimg_context *context, const svdimg_array *matrix,
                                             const svdimg_options *options,
                                             svdimg_factors *factors);

/* The plain form, for a row-major matrix and a rank. */
SVDIMG_CHECKED svdimg_status svdimg_svd(svdimg_context *context, const double *matrix, size_t rows,
                                        size_t columns, size_t rank, svdimg_factors *factors);
SVDIMG_API void svdimg_factors_free(svdimg_factors *factors);

/* ---- Compressing and decoding ---- */

typedef enum {
    SVDIMG_LAYOUT_AUTO,  /* whole for a rank, an error or an energy; patch for the other targets */
    SVDIMG_LAYOUT_WHOLE, /* each channel is one matrix */
    SVDIMG_LAYOUT_PATCH, /* each plane is cut into lapped patches, one to a row */
    SVDIMG_LAYOUT_STACK, /* one SVD across the frames of a stack; reported, and never asked for */
    SVDIMG_LAYOUT_EXACT, /* no layers: each sample is predicted; likewise only reported */
} svdimg_layout;

typedef enum {
    SVDIMG_TARGET_QUALITY,   /* 0 to 100: one quantiser step, with no search */
    SVDIMG_TARGET_RANK,      /* that many layers for each channel; whole layout only */
    SVDIMG_TARGET_ERROR,     /* a relative error strictly under this share */
    SVDIMG_TARGET_ENERGY,    /* at least this share of the sum of sigma^2; whole layout only */
    SVDIMG_TARGET_PSNR,      /* at least this many decibels */
    SVDIMG_TARGET_SIZE,      /* at most this many bytes, everything included */
    SVDIMG_TARGET_MAX_ERROR, /* no sample off by more than this many levels; 0 is lossless */
} svdimg_target;

/* A zeroed struct is the defaults: a quality of 0 here means the default quality. */
typedef struct {
    svdimg_layout layout;
    svdimg_target target;
    double value;
} svdimg_compress_options;

/* What a container holds. */
typedef struct {
    int version; /* of the format, as the file states it */
    size_t width, height;
    int channels, depth;
    bool alpha;
    svdimg_layout layout;
    size_t patch_size;                 /* the side of a patch; 0 in the whole layout */
    size_t ranks[SVDIMG_MAX_CHANNELS]; /* of each plane */
    size_t rank;                       /* the largest of them */
    double storage_ratio;              /* k(m + n + 1) / mn, summed over the planes' matrices */
    bool lossless;                     /* it decodes to the very pixels that it was made from */
    size_t bytes;                      /* all of it: the sum of the next five */
    size_t factor_bytes, residual_bytes, alpha_bytes, metadata_bytes, framing_bytes;
} svdimg_info;

typedef struct {
    svdimg_info info;
    svdimg_errors truncation; /* of the unquantised layers */
    svdimg_errors decoded;    /* of the pixels that the file decodes to */
    unsigned notices;
} svdimg_compress_report;

/* Only the library makes one, so later releases can add fields at its end. */
typedef struct {
    svdimg_bytes file;
    svdimg_compress_report report;
    svdimg_target target; /* as given, or the default */
    double value;
    double range_low,
        range_high;    /* the levels that the picture uses, which a quality is judged on */
    double range_psnr; /* of the decoded pixels, with the width of that range as the peak */
} svdimg_compressed;

/* Heeds SVDIMG_OPTION_LAYOUT, SVDIMG_OPTION_KEEP_ALPHA, and at most one target. With no layout
 * given, a size that a lossless file fits gives one, and so does a quality where a drawing is
 * smaller so. The result is NULL after a failure. */
SVDIMG_CHECKED svdimg_status svdimg_compress_with(svdimg_context *context,
                                                  const svdimg_image *image,
                                                  const svdimg_options *options,
                                                  svdimg_compressed **result);
SVDIMG_API void svdimg_compressed_free(svdimg_compressed *result);

/* Quality 75, in the patch layout. */
SVDIMG_API svdimg_compress_options svdimg_default_compress_options(void);

/* The plain form. NULL options are the defaults, and the report may be NULL. */
SVDIMG_CHECKED svdimg_status svdimg_compress(svdimg_context *context, const svdimg_image *image,
                                             const svdimg_compress_options *options,
                                             svdimg_bytes *file, svdimg_compress_report *report);

/* Whether the bytes begin like a container. Eight bytes are enough to tell. */
SVDIMG_API bool svdimg_is_container(const void *data, size_t size);

/* Checks every checksum, and decodes no pixels. The metadata may be NULL. */
SVDIMG_CHECKED svdimg_status svdimg_inspect(svdimg_context *context, const void *data, size_t size,
                                            svdimg_info *info, svdimg_metadata *metadata);

/* Rank 0 decodes everything. Any other keeps that many layers, at most, of a whole-layout file. */
SVDIMG_CHECKED svdimg_status svdimg_decompress(svdimg_context *context, const void *data,
                                               size_t size, size_t rank, svdimg_image *image);

/* The same, with the rank as SVDIMG_OPTION_RANK. With SVDIMG_OPTION_FIT the picture is much as
 * svdimg_image_fit() would make it, in a fraction of the time where the file allows. Of a stack,
 * it is the frame that SVDIMG_OPTION_FRAME names or else the first, as svdimg_stack_frame() makes
 * it. */
SVDIMG_CHECKED svdimg_status svdimg_decompress_with(svdimg_context *context, const void *data,
                                                    size_t size, const svdimg_options *options,
                                                    svdimg_image *image);

/* That, then svdimg_image_to_pixels(). Zeroed pixels get any file as 8-bit RGBA. */
SVDIMG_CHECKED svdimg_status svdimg_decompress_pixels(svdimg_context *context, const void *data,
                                                      size_t size, const svdimg_options *options,
                                                      svdimg_pixels *pixels);

/* A smaller whole-layout file or stack, which decodes to what svdimg_decompress() gives for that
 * rank. */
SVDIMG_CHECKED svdimg_status svdimg_truncate(svdimg_context *context, const void *data, size_t size,
                                             size_t rank, svdimg_bytes *file);

/* The layers of a whole-layout file as stored, for each channel: their sum is the picture before
 * rounding to pixel levels. The vectors have length 1 but, being quantised, are only nearly
 * orthogonal; `error` is unknown, and 0. All channels get the same number of layers, with zero
 * layers as padding. Where the colour axes are rotated, each channel gets the layers of every
 * plane, weighted. Rank is as for svdimg_decompress(). */
SVDIMG_CHECKED svdimg_status svdimg_stored_factors(svdimg_context *context, const void *data,
                                                   size_t size, size_t rank,
                                                   svdimg_factors factors[SVDIMG_MAX_CHANNELS]);

/* ---- Stacks ---- */

#define SVDIMG_MAX_FRAMES 65535
#define SVDIMG_MAX_STACK_SAMPLES (UINT64_C(1) << 34)

/* As an array's shape. Frames of more than one channel add an axis for those at the end. The
 * numbers are stored in files. */
typedef enum {
    SVDIMG_FRAMES_FIRST, /* (frames, height, width): TIFF's pages, or its separate planes */
    SVDIMG_FRAMES_LAST,  /* (height, width, frames): many samples to a pixel */
    SVDIMG_FRAME_ALONE,  /* (height, width): one picture or matrix */
} svdimg_arrangement;

/* Frames of one size and type: docs/stacks.md. Channel c of pixel (x, y) of frame f lies at
 * data + f frame_stride + c channel_stride + y row_stride + x column_stride, aligned and in the
 * machine's byte order. A caller may point `data` at its own memory. */
typedef struct {
    size_t frames, width, height;
    int channels; /* 1 grey, 3 RGB; for uint8_t and uint16_t, also 2 and 4, with alpha last */
    svdimg_entry_type type;
    void *data;
    ptrdiff_t frame_stride, channel_stride, row_stride, column_stride; /* in bytes */
    svdimg_arrangement arrangement;

    /* Samples that are NaN, infinite or equal to `missing` come back exactly, no other sample
     * becomes one, and they count in no figure. */
    bool has_missing;
    double missing;

    svdimg_metadata metadata;        /* of the whole */
    svdimg_metadata *frame_metadata; /* one for each frame, or NULL */
    void *storage;                   /* the samples' memory, if the library allocated it */
} svdimg_stack;

/* Allocates unset samples, plane after plane with no padding, and empty metadata for each frame. */
SVDIMG_CHECKED svdimg_status svdimg_stack_create(svdimg_context *context, size_t frames,
                                                 size_t width, size_t height, int channels,
                                                 svdimg_entry_type type, svdimg_stack *stack);

/* Frees the storage and the metadata, and never a caller's samples. */
SVDIMG_API void svdimg_stack_free(svdimg_stack *stack);

/* A stack that borrows the array's numbers. Two axes are one frame, and so is (height, width, 3 or
 * 4) of uint8_t or uint16_t. Any other three are grey frames, along the first axis or the last, as
 * the data suggests or SVDIMG_OPTION_FRAME_AXIS says. Four axes are (frames, height, width,
 * channels). */
SVDIMG_CHECKED svdimg_status svdimg_stack_from_array(svdimg_context *context,
                                                     const svdimg_array *array,
                                                     const svdimg_options *options,
                                                     svdimg_stack *stack);

/* The way back: a view of the stack's samples, in the shape of its arrangement. */
SVDIMG_API svdimg_array svdimg_stack_as_array(const svdimg_stack *stack);

/* Whether it is one frame alone, of uint8_t or uint16_t with nothing missing. Such a stack is best
 * taken as the picture that svdimg_stack_frame() makes of it. */
SVDIMG_API bool svdimg_stack_is_picture(const svdimg_stack *stack);

/* A copy of a frame, counted from 0, with its metadata. Signed and floating-point samples are
 * stretched to 16 bits, from the frame's least to its greatest, and missing ones are black. */
SVDIMG_CHECKED svdimg_status svdimg_stack_frame(svdimg_context *context, const svdimg_stack *stack,
                                                size_t frame, svdimg_image *image);

/* Copies a picture of the stack's size, channels and depth into a frame, and its metadata too if
 * the frames have any. A picture with no alpha is opaque. */
SVDIMG_CHECKED svdimg_status svdimg_stack_set_frame(svdimg_context *context, svdimg_stack *stack,
                                                    size_t frame, const svdimg_image *image);

/* Over all samples together, alpha apart. The PSNR's peak is the span of an integer type, or 1. */
typedef struct {
    double frobenius, relative, psnr; /* as in svdimg_errors */
    double largest;                   /* the error of any one sample, in the samples' own units */
    size_t worst_frame;               /* counted from 0, by this: */
    double worst_psnr;                /* its PSNR, with the width of its own range as the peak */
    size_t unmatched;                 /* samples that are missing in only one of the two */
} svdimg_stack_errors;

/* The two must agree in frames, size and colour. 8 bits unsigned are scaled to match 16. */
SVDIMG_CHECKED svdimg_status svdimg_compare_stacks(svdimg_context *context, const svdimg_stack *a,
                                                   const svdimg_stack *b,
                                                   svdimg_stack_errors *errors);

/* Only the library makes one, so later releases can add fields at its end. */
typedef struct {
    svdimg_bytes file;
    svdimg_info info; /* its rank counts the eigenpictures */
    svdimg_stack_errors decoded;
    unsigned notices;
} svdimg_compressed_stack;

/* Heeds at most one target, SVDIMG_OPTION_LOSSLESS and SVDIMG_OPTION_MAX_ERROR among them. With
 * none, every frame keeps 40 dB of its own range. The result is NULL after a failure. */
SVDIMG_CHECKED svdimg_status svdimg_compress_stack(svdimg_context *context,
                                                   const svdimg_stack *stack,
                                                   const svdimg_options *options,
                                                   svdimg_compressed_stack **result);
SVDIMG_API void svdimg_compressed_stack_free(svdimg_compressed_stack *result);

/* Heeds SVDIMG_OPTION_RANK, and SVDIMG_OPTION_FRAME, which gives that frame alone. A file of one
 * picture gives a stack of one frame. */
SVDIMG_CHECKED svdimg_status svdimg_decompress_stack(svdimg_context *context, const void *data,
                                                     size_t size, const svdimg_options *options,
                                                     svdimg_stack *stack);

/* What that call gives with no options, but with no samples: `data` is NULL. svdimg_inspect() tells
 * a stack by its layout, and describes the picture that one frame makes. */
SVDIMG_CHECKED svdimg_status svdimg_inspect_stack(svdimg_context *context, const void *data,
                                                  size_t size, svdimg_stack *stack);

/* ---- Stacks in files ---- */

typedef enum {
    SVDIMG_HOLDS_OTHER,      /* it is neither TIFF nor NPY */
    SVDIMG_HOLDS_UNREADABLE, /* it is cut off, damaged or refused; svdimg_message() says how */
    SVDIMG_HOLDS_PICTURE,
    SVDIMG_HOLDS_MATRIX, /* an array of up to two axes, or a TIFF's one plane that is no picture */
    SVDIMG_HOLDS_STACK,
} svdimg_content;

/* What a TIFF or NPY file holds. It reads no samples. */
SVDIMG_API svdimg_content svdimg_file_content(svdimg_context *context, const void *data,
                                              size_t size);

/* Reads TIFF or NPY, heeding SVDIMG_OPTION_FRAME_AXIS for the latter. Whatever else
 * svdimg_read_image() reads gives a stack of one frame. Notices are as for that call. */
SVDIMG_CHECKED svdimg_status svdimg_read_stack(svdimg_context *context, const void *data,
                                               size_t size, const svdimg_options *options,
                                               svdimg_stack *stack, unsigned *notices);

/* Copies the frames of `part` into the stack, from frame `first` on, with their metadata. That of
 * the whole part goes to the first of them. The two must agree in size, type, colour and the mark
 * for missing data. A part with no alpha is opaque. */
SVDIMG_CHECKED svdimg_status svdimg_stack_set_frames(svdimg_context *context, svdimg_stack *stack,
                                                     size_t first, const svdimg_stack *part);

/* Writes TIFF or NPY, arranged as the file that the stack came from. The other formats take one
 * frame, as svdimg_stack_frame() makes it. The rest is as for svdimg_write_image(). */
SVDIMG_CHECKED svdimg_status svdimg_write_stack(svdimg_context *context, const svdimg_stack *stack,
                                                svdimg_format format, int quality,
                                                svdimg_bytes *file, unsigned *notices);

/* SVDIMG_TIFF or SVDIMG_NPY if the metadata says that it came from one, or else `otherwise`. */
SVDIMG_API svdimg_format svdimg_source_format(const svdimg_metadata *metadata,
                                              svdimg_format otherwise);

/* ---- Analysis ---- */

/* One decomposition, from which everything below is read. It never changes, so calls on separate
 * contexts may share it. It goes on borrowing the samples and metadata of its picture, or the
 * entries of its matrix, until it is freed. */
typedef struct svdimg_analysis svdimg_analysis;

typedef struct {
    size_t rows, columns;
    int channels;                             /* 1 for a plain matrix */
    size_t count;                             /* min(rows, columns) */
    const double *sigma[SVDIMG_MAX_CHANNELS]; /* largest first; 0 for mere rounding */
    size_t matrix_rank[SVDIMG_MAX_CHANNELS];  /* how many stand clear of rounding */
} svdimg_spectrum;

/* What keeping the first `rank` layers of each channel gives. */
typedef struct {
    size_t rank;
    svdimg_errors errors;                  /* a plain matrix has no peak, so its PSNR is NaN */
    double energy;                         /* the share of the sum of sigma^2 that is kept */
    double storage_ratio;                  /* k(m + n + 1) / mn */
    double condition[SVDIMG_MAX_CHANNELS]; /* sigma_1 / sigma_k; infinite where sigma_k is 0 */
} svdimg_rank_figures;

/* These find every singular value, and no vectors. The matrix is row-major, and taken unscaled.
 * Its values are right to 10^-13 of the first, and a picture's to 10^-6. */
SVDIMG_CHECKED svdimg_status svdimg_analyze_image(svdimg_context *context,
                                                  const svdimg_image *image,
                                                  svdimg_analysis **analysis);
SVDIMG_CHECKED svdimg_status svdimg_analyze_matrix(svdimg_context *context, const double *matrix,
                                                   size_t rows, size_t columns,
                                                   svdimg_analysis **analysis);

/* The same for an array of two axes. Unless it holds doubles, its values are right to 10^-6. */
SVDIMG_CHECKED svdimg_status svdimg_analyze_array(svdimg_context *context,
                                                  const svdimg_array *matrix,
                                                  svdimg_analysis **analysis);
SVDIMG_API void svdimg_analysis_free(svdimg_analysis *analysis);

/* The values belong to the analysis. */
SVDIMG_API svdimg_spectrum svdimg_analysis_spectrum(const svdimg_analysis *analysis);

/* The rank is brought into the range from 1 to min(rows, columns). */
SVDIMG_API svdimg_rank_figures svdimg_analysis_figures(const svdimg_analysis *analysis,
                                                       size_t rank);

/* The smallest rank, from 1 up, whose relative error is strictly under that share. */
SVDIMG_API size_t svdimg_analysis_smallest_rank(const svdimg_analysis *analysis, double error);

/* The first `rank` layers of each channel; all of them for a rank of 0 or past min(rows, columns).
 * This is the costly step: ask once, for the most that the calls below will need. */
SVDIMG_CHECKED svdimg_status svdimg_analysis_factors(svdimg_context *context,
                                                     const svdimg_analysis *analysis, size_t rank,
                                                     svdimg_factors factors[SVDIMG_MAX_CHANNELS]);

/* The sum of the first `rank` layers, with the source's depth, alpha and such metadata as
 * svdimg_metadata_strip() leaves; fully transparent pixels are black. A matrix is drawn in grey,
 * from black at its least entry to white at its greatest. Here and below, what would pass the
 * limits of a picture is shrunk to fit them.
 */
SVDIMG_CHECKED svdimg_status svdimg_draw_rank(svdimg_context *context,
                                              const svdimg_analysis *analysis,
                                              const svdimg_factors *factors, size_t rank,
                                              svdimg_image *picture);

/* Layer number `rank` alone: gold above zero and blue below, with the channels side by side. *peak
 * gets its largest magnitude in any channel, which is drawn at full strength. Strength goes by the
 * square root, or a photo's later layers would be nearly black. */
SVDIMG_CHECKED svdimg_status svdimg_draw_layer(svdimg_context *context,
                                               const svdimg_analysis *analysis,
                                               const svdimg_factors *factors, size_t rank,
                                               svdimg_image *picture, double *peak);

/* For slides: 1 to 1024 ranks in the order given, each at a modest size, on white, and over a
 * caption with its error and storage ratio. The sheet ends with the original. The animation is a
 * GIF with a frame for each rank. */
SVDIMG_CHECKED svdimg_status svdimg_draw_rank_sheet(svdimg_context *context,
                                                    const svdimg_analysis *analysis,
                                                    const svdimg_factors *factors,
                                                    const size_t *ranks, size_t count,
                                                    svdimg_image *sheet);
SVDIMG_CHECKED svdimg_status svdimg_write_rank_animation(svdimg_context *context,
                                                         const svdimg_analysis *analysis,
                                                         const svdimg_factors *factors,
                                                         const size_t *ranks, size_t count,
                                                         svdimg_bytes *file);

/* The singular values and figures at every rank, as CSV. */
SVDIMG_CHECKED svdimg_status svdimg_write_spectrum_csv(svdimg_context *context,
                                                       const svdimg_analysis *analysis,
                                                       svdimg_bytes *file);

/* The spectrum and the error curve as SVG, cut at the smallest rank under that relative error. The
 * name, which may be any bytes, goes into the title. */
SVDIMG_CHECKED svdimg_status svdimg_write_spectrum_plot(svdimg_context *context,
                                                        const svdimg_analysis *analysis,
                                                        const char *name, double error,
                                                        svdimg_bytes *file);

/* The lab: one HTML page with a rank slider, which needs no other file. It holds the layers that it
 * is given, or as many as fit under 5 MB. svdimg_lab_rank() is a good number to give it: more make
 * its pictures smaller. Fully transparent pixels count as black there, in the figures too. */
SVDIMG_API size_t svdimg_lab_rank(const svdimg_analysis *analysis);
SVDIMG_CHECKED svdimg_status svdimg_write_lab(svdimg_context *context,
                                              const svdimg_analysis *analysis,
                                              const svdimg_factors *factors, const char *name,
                                              double error, svdimg_bytes *file);

/* ---- Factors for NumPy ---- */

/* Arrays of float64, of the shapes (channels, rows, rank), (channels, rank) and (channels, rank,
 * columns). */
typedef enum { SVDIMG_NPY_U, SVDIMG_NPY_S, SVDIMG_NPY_VT } svdimg_npy_part;

/* One part of the factors of 1 to 3 channels, all of one shape, as a .npy file. */
SVDIMG_CHECKED svdimg_status svdimg_write_npy(svdimg_context *context,
                                              const svdimg_factors *factors, int channels,
                                              svdimg_npy_part part, svdimg_bytes *file);

/* ---- Tables ---- */

/* A table's numeric columns as one matrix, and its other columns as labels. A column that the file
 * does not name is called "column N", by its place in the file. */
typedef struct {
    size_t rows, columns;
    double *values;     /* row-major, all finite */
    const char **names; /* of the numeric columns */
    size_t label_columns;
    const char **label_names;
    const char **labels; /* row-major: rows x label_columns */
    bool has_header;
    size_t first_line;   /* of the file, from 1, where the rows begin */
    size_t summary_rows; /* totals and means, which were left out */
    void *storage;       /* holds the text */
} svdimg_table;

/* Reads delimited text as spreadsheets, programs and people write it, whatever the locale:
 * docs/tables.md. It reads a TIFF's or an NPY file's one matrix too. Other binary data, and text
 * with no numbers, is SVDIMG_UNRECOGNISED. A bad cell or a ragged row is SVDIMG_DAMAGED, and the
 * message names its row, column and value. */
SVDIMG_CHECKED svdimg_status svdimg_read_table(svdimg_context *context, const void *data,
                                               size_t size, svdimg_table *table);

/* The same, but the `count` columns in `labels` are labels whatever they hold. Each is a name in
 * the header or, failing that, a place in the file from "1". One that the table lacks is
 * SVDIMG_BAD_ARGUMENT. */
SVDIMG_CHECKED svdimg_status svdimg_read_labelled_table(svdimg_context *context, const void *data,
                                                        size_t size, const char *const *labels,
                                                        size_t count, svdimg_table *table);

SVDIMG_API void svdimg_table_free(svdimg_table *table);

/* ---- Denoising ---- */

/* A zeroed struct is the defaults. */
typedef struct {
    svdimg_layout layout; /* overlapping patches, unless SVDIMG_LAYOUT_WHOLE */
    bool noise_known;     /* otherwise it is estimated from the spectrum */
    double noise;         /* its standard deviation, in 8-bit levels at either depth: 0 to 255 */
} svdimg_denoise_options;

/* Drops the layers that noise alone would explain. The result has the picture's depth, alpha and
 * metadata. NULL options are the defaults. Unless NULL, *noise gets the level that was used. */
SVDIMG_CHECKED svdimg_status svdimg_denoise(svdimg_context *context, const svdimg_image *image,
                                            const svdimg_denoise_options *options,
                                            svdimg_image *denoised, double *noise);

/* The same for a frame with no missing data, in place, as the picture that svdimg_stack_frame()
 * makes of it. Unless NULL, *psnr gets that of the change to that picture. */
SVDIMG_CHECKED svdimg_status svdimg_denoise_frame(svdimg_context *context, svdimg_stack *stack,
                                                  size_t frame,
                                                  const svdimg_denoise_options *options,
                                                  double *noise, double *psnr);

/* ---- Principal components ---- */

#define SVDIMG_MAX_BANDS 256

/* The numbers are stored in files. */
typedef enum { SVDIMG_PCA_TABLE = 1, SVDIMG_PCA_IMAGES, SVDIMG_PCA_BANDS } svdimg_pca_kind;

/* A zeroed struct is the defaults: centred, unscaled, and every component kept or, for pictures,
 * those that explain 95% of the variance. */
typedef struct {
    size_t components; /* keep this many, or as many as there are */
    double variance;   /* or else the fewest that explain this share, up to 1 */
    bool standardize;  /* divide each feature by its standard deviation over n, unless that is 0 */
    bool no_center;
    bool no_scores; /* saves their time and memory; such a fit can't be stored or matched against */
} svdimg_pca_options;

/* The scores of an observation x are its dot products, as (x - center) / scale, with the
 * directions. A picture's features are its samples from 0 to 1, one channel after another. */
typedef struct {
    svdimg_pca_kind kind;
    size_t width, height; /* of the pictures; 0 for a table */
    size_t observations, features, components;
    double *center, *scale; /* for each feature */
    double *directions;     /* components x features; the largest entry of each is positive */
    double *scores;         /* observations x components; NULL for bands */
    char **feature_names;   /* NULL unless a table's header gave them */
    char **names;           /* of each picture, or each row's label; may be NULL */
} svdimg_model;

typedef struct {
    svdimg_model model;
    double *mean;            /* of each feature, whether or not it was subtracted */
    size_t count;            /* of all the components: min(observations, features) */
    double *singular_values; /* largest first; as accurate as those of an analysis */
    double *variances;       /* sigma^2 / (observations - 1) */
    double *explained;       /* their shares */
    double *covariance;      /* of the features as centred and scaled; NULL for pictures, and for a
                              * table with more columns than rows and over 1024 of them */
} svdimg_pca;

/* Each fit needs two observations that differ. NULL options are the defaults. */

/* An observation is a row. A caller may fill in just the table's rows, columns and values. The
 * model's names come from the label column with the fewest different labels. */
SVDIMG_CHECKED svdimg_status svdimg_pca_table(svdimg_context *context, const svdimg_table *table,
                                              const svdimg_pca_options *options, svdimg_pca *pca);

/* An observation is a pixel, and each channel of each picture is a feature. */
SVDIMG_CHECKED svdimg_status svdimg_pca_bands(svdimg_context *context, const svdimg_image *images,
                                              size_t count, const svdimg_pca_options *options,
                                              svdimg_pca *pca);

/* An observation is a picture. If any has colour, the grey ones count as colour too. `names` may be
 * NULL. */
SVDIMG_CHECKED svdimg_status svdimg_pca_images(svdimg_context *context, const svdimg_image *images,
                                               const char *const *names, size_t count,
                                               const svdimg_pca_options *options, svdimg_pca *pca);

/* The same, heeding SVDIMG_OPTION_KEPT_ONLY. A large fit of few components then takes time in
 * proportion to the data, and its `count` is of the kept ones alone. */
SVDIMG_CHECKED svdimg_status svdimg_pca_images_with(svdimg_context *context,
                                                    const svdimg_image *images,
                                                    const char *const *names, size_t count,
                                                    const svdimg_pca_options *pca_options,
                                                    const svdimg_options *options, svdimg_pca *pca);

/* Bands and pictures from a stack. Integers count as 0 to 1 over their type's span, and floats as
 * they are. Bands leave out a pixel that is missing in any frame, and pictures count it as 0 in
 * all. */
SVDIMG_CHECKED svdimg_status svdimg_pca_stack_bands(svdimg_context *context,
                                                    const svdimg_stack *stack,
                                                    const svdimg_pca_options *options,
                                                    svdimg_pca *pca);
SVDIMG_CHECKED svdimg_status svdimg_pca_stack_images(
    svdimg_context *context, const svdimg_stack *stack, const char *const *names,
    const svdimg_pca_options *pca_options, const svdimg_options *options, svdimg_pca *pca);
SVDIMG_API void svdimg_pca_free(svdimg_pca *pca);

/* The features of a fitted observation, as its scores give them back. */
SVDIMG_API void svdimg_reconstruct(const svdimg_model *model, size_t observation, double *features);

/* ---- Stored models, and matching ---- */

/* docs/pca.md gives the format. */
SVDIMG_CHECKED svdimg_status svdimg_write_model(svdimg_context *context, const svdimg_model *model,
                                                svdimg_bytes *file);
SVDIMG_CHECKED svdimg_status svdimg_read_model(svdimg_context *context, const void *data,
                                               size_t size, svdimg_model *model);
SVDIMG_API void svdimg_model_free(svdimg_model *model);

typedef struct {
    size_t count;      /* of new observations */
    double *scores;    /* count x components */
    size_t *nearest;   /* the fitted observation, from 0, whose scores are closest */
    double *distances; /* to those scores */
    double *residuals; /* from the space that the directions span, in scaled features */
} svdimg_matches;

/* The picture has the fitted size, and is taken as grey or colour to suit the model. */
SVDIMG_CHECKED svdimg_status svdimg_match_image(svdimg_context *context, const svdimg_model *model,
                                                const svdimg_image *image, svdimg_matches *matches);

/* As svdimg_read_labelled_table(), heeding SVDIMG_OPTION_HEADER and SVDIMG_OPTION_DECIMAL. A table
 * that needs one of them to be read with certainty is SVDIMG_DAMAGED without it. Unless the model
 * is NULL, columns that it doesn't use are labels whatever they hold. */
SVDIMG_CHECKED svdimg_status svdimg_read_table_with(svdimg_context *context, const void *data,
                                                    size_t size, const svdimg_options *options,
                                                    const char *const *labels, size_t count,
                                                    const svdimg_model *model, svdimg_table *table);

/* Where both tables have a header, the fitted columns are found by name, and others are ignored.
 * Otherwise the numeric columns must agree in number. */
SVDIMG_CHECKED svdimg_status svdimg_match_table(svdimg_context *context, const svdimg_model *model,
                                                const svdimg_table *table, svdimg_matches *matches);

SVDIMG_API void svdimg_matches_free(svdimg_matches *matches);

/* ---- Showing principal components ---- */

/* The pictures and tables given to these are the ones that were fitted. Components count from 0. */

/* `count` grey pictures of the pixels' scores, from component `first` on, each stretched from its
 * least to its greatest, at the depth of the deepest band. */
SVDIMG_CHECKED svdimg_status svdimg_draw_bands(svdimg_context *context, const svdimg_pca *pca,
                                               const svdimg_image *images, size_t first,
                                               size_t count, svdimg_image *pictures);

/* The first three components as red, green and blue, each spanning five standard deviations. */
SVDIMG_CHECKED svdimg_status svdimg_draw_false_color(svdimg_context *context, const svdimg_pca *pca,
                                                     const svdimg_image *images,
                                                     svdimg_image *picture);

/* The same for a stack. Missing pixels are black. */
SVDIMG_CHECKED svdimg_status svdimg_draw_stack_false_color(svdimg_context *context,
                                                           const svdimg_pca *pca,
                                                           const svdimg_stack *stack,
                                                           svdimg_image *picture);

/* The pixels' scores, as a plane of floats for each component, with NaN where data is missing. The
 * stack is used if `images` is NULL. */
SVDIMG_CHECKED svdimg_status svdimg_band_scores(svdimg_context *context, const svdimg_pca *pca,
                                                const svdimg_image *images,
                                                const svdimg_stack *stack, float *scores);

/* The same as a .npy file, of the shape (components, height, width). */
SVDIMG_CHECKED svdimg_status svdimg_write_band_scores(svdimg_context *context,
                                                      const svdimg_pca *pca,
                                                      const svdimg_image *images,
                                                      const svdimg_stack *stack,
                                                      svdimg_bytes *file);

/* For a fit of pictures. In a component, mid-grey is zero. A sheet shows, shrunken if need be, the
 * first 100 components, or up to 200 pictures each above its reconstruction. */
SVDIMG_CHECKED svdimg_status svdimg_draw_mean(svdimg_context *context, const svdimg_pca *pca,
                                              svdimg_image *picture);
SVDIMG_CHECKED svdimg_status svdimg_draw_component(svdimg_context *context, const svdimg_pca *pca,
                                                   size_t component, svdimg_image *picture);
SVDIMG_CHECKED svdimg_status svdimg_draw_component_sheet(svdimg_context *context,
                                                         const svdimg_pca *pca,
                                                         svdimg_image *sheet);
SVDIMG_CHECKED svdimg_status svdimg_draw_reconstruction_sheet(svdimg_context *context,
                                                              const svdimg_pca *pca,
                                                              const svdimg_image *images,
                                                              svdimg_image *sheet);

/* SVG: the variance that each component explains, and the first two scores. The points are coloured
 * by label, or by the folder in a picture's name, where there are at most 40 of those. */
SVDIMG_CHECKED svdimg_status svdimg_write_scree_plot(svdimg_context *context, const svdimg_pca *pca,
                                                     const char *title, svdimg_bytes *file);
SVDIMG_CHECKED svdimg_status svdimg_write_scatter_plot(svdimg_context *context,
                                                       const svdimg_pca *pca, const char *title,
                                                       svdimg_bytes *file);

typedef enum { SVDIMG_CSV_SCORES, SVDIMG_CSV_LOADINGS, SVDIMG_CSV_RECONSTRUCTED } svdimg_pca_csv;

/* A label that a spreadsheet would run as a formula gets an apostrophe in front. For the scores of
 * pictures the table is NULL. */
SVDIMG_CHECKED svdimg_status svdimg_write_pca_csv(svdimg_context *context, const svdimg_pca *pca,
                                                  const svdimg_table *table, svdimg_pca_csv content,
                                                  svdimg_bytes *file);

typedef enum { SVDIMG_NPY_COMPONENTS, SVDIMG_NPY_SCORES } svdimg_pca_npy;

/* The model's directions or scores, as float64. Those of pictures have the pictures' shape. */
SVDIMG_CHECKED svdimg_status svdimg_write_pca_npy(svdimg_context *context, const svdimg_pca *pca,
                                                  svdimg_pca_npy content, svdimg_bytes *file);

#ifdef __cplusplus
}
#endif

#endif
