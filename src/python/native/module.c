/* The module svdimg._native. svdimg/_native.pyi describes its functions. */
#include "python/native/arrays.h"

#include "base/scoped.h"
#include "cli/print/contents.h"

#include <locale.h>
#include <stdlib.h>

enum { SMALL_JOB_NUMBERS = 1 << 15 };

/* What a call made. A capsule owns it, and the arrays that show it keep the capsule alive. */
typedef struct {
    svdimg_factors factors;
    svdimg_analysis *analysis;
    svdimg_pixels pixels;
    svdimg_stack stack;
    svdimg_compressed *picture_file;
    svdimg_compressed_stack *stack_file;
    svdimg_info info;
} results;

typedef struct {
    borrowed_array numbers;
    Py_buffer file;
    svdimg_metadata metadata; /* borrowed */
    PyObject *missing;        /* a float, or None */
    double missing_value;
    int as_picture;
    PyObject *keywords, *stop, *owner;
    results *made;
} job;

static void free_results(PyObject *capsule)
{
    results *made = PyCapsule_GetPointer(capsule, NULL);
    svdimg_factors_free(&made->factors);
    svdimg_analysis_free(made->analysis);
    svdimg_pixels_free(&made->pixels);
    svdimg_stack_free(&made->stack);
    svdimg_compressed_free(made->picture_file);
    svdimg_compressed_stack_free(made->stack_file);
    free(made);
}

static void end_job(job *done)
{
    PyBuffer_Release(&done->numbers.buffer);
    PyBuffer_Release(&done->file);
    free(done->metadata.items);
    Py_XDECREF(done->owner);
}

static bool run(job *asked, library_work *work)
{
    if (!(asked->made = calloc(1, sizeof *asked->made)))
        return PyErr_NoMemory();
    if (!(asked->owner = PyCapsule_New(asked->made, NULL, free_results)))
        free(asked->made);
    const Py_buffer *numbers = &asked->numbers.buffer;
    bool is_small = numbers->len < SMALL_JOB_NUMBERS * numbers->itemsize;
    return asked->owner && call_library(asked->keywords, asked->stop, is_small, work, asked);
}

static PyObject *rows_of_doubles(const double *entries, size_t rows, size_t columns)
{
    return array_interface((svdimg_array){(void *)entries,
                                          SVDIMG_ENTRIES_DOUBLE,
                                          2,
                                          {rows, columns},
                                          {(ptrdiff_t)(columns * sizeof(double)), sizeof(double)}});
}

static svdimg_status find_factors(svdimg_context *context, const svdimg_options *options,
                                  void *self)
{
    job *asked = self;
    return svdimg_svd_with(context, &asked->numbers.array, options, &asked->made->factors);
}

static PyObject *svd(PyObject *module, PyObject *arguments)
{
    (void)module;
    SCOPED(end_job) job asked = {0};
    if (!PyArg_ParseTuple(arguments, "O&O!Y", borrow_array, &asked.numbers, &PyDict_Type,
                          &asked.keywords, &asked.stop) ||
        !run(&asked, find_factors))
        return NULL;
    const svdimg_factors *found = &asked.made->factors;
    return Py_BuildValue("ONNN", asked.owner, rows_of_doubles(found->u, found->rank, found->rows),
                         rows_of_doubles(found->sigma, 1, found->rank),
                         rows_of_doubles(found->v, found->rank, found->columns));
}

static svdimg_status analyze(svdimg_context *context, const svdimg_options *options, void *self)
{
    (void)options;
    job *asked = self;
    return svdimg_analyze_array(context, &asked->numbers.array, &asked->made->analysis);
}

static PyObject *spectrum(PyObject *module, PyObject *arguments)
{
    (void)module;
    SCOPED(end_job) job asked = {0};
    if (!PyArg_ParseTuple(arguments, "O&O!Y", borrow_array, &asked.numbers, &PyDict_Type,
                          &asked.keywords, &asked.stop) ||
        !run(&asked, analyze))
        return NULL;
    svdimg_spectrum found = svdimg_analysis_spectrum(asked.made->analysis);
    return Py_BuildValue("ON", asked.owner, rows_of_doubles(found.sigma[0], 1, found.count));
}

static svdimg_status compress_picture(svdimg_context *context, const svdimg_options *options,
                                      svdimg_image picture, job *asked)
{
    picture.metadata = asked->metadata;
    return svdimg_compress_with(context, &picture, options, &asked->made->picture_file);
}

static svdimg_status compress_pixels(svdimg_context *context, const svdimg_options *options,
                                     void *self)
{
    job *asked = self;
    const svdimg_array *array = &asked->numbers.array;
    svdimg_pixels pixels = {array->data, array->shape[1], array->shape[0],
                            .channels = (int)array->shape[2],
                            .depth = 8 * (int)asked->numbers.buffer.itemsize};
    SCOPED(svdimg_image_free) svdimg_image picture = {0};
    svdimg_status status = svdimg_image_from_pixels(context, &pixels, &picture);
    return status == SVDIMG_OK ? compress_picture(context, options, picture, asked) : status;
}

static svdimg_status compress_array(svdimg_context *context, const svdimg_options *options,
                                    void *self)
{
    job *asked = self;
    svdimg_stack stack;
    svdimg_status status = svdimg_stack_from_array(context, &asked->numbers.array, options, &stack);
    if (status != SVDIMG_OK)
        return status;
    stack.has_missing = asked->missing != Py_None;
    stack.missing = asked->missing_value;
    if (!svdimg_stack_is_picture(&stack))
        return svdimg_compress_stack(context, &stack, options, &asked->made->stack_file);
    int depth = 8 * (int)asked->numbers.buffer.itemsize;
    if (stack.channels == 1 && PyBuffer_IsContiguous(&asked->numbers.buffer, 'C'))
        return compress_picture(
            context, options,
            (svdimg_image){stack.width, stack.height, 1, depth, .planes = {stack.data}}, asked);
    SCOPED(svdimg_image_free) svdimg_image picture = {0};
    status = svdimg_stack_frame(context, &stack, 0, &picture);
    return status == SVDIMG_OK ? compress_picture(context, options, picture, asked) : status;
}

static PyObject *compress(PyObject *module, PyObject *arguments)
{
    (void)module;
    SCOPED(end_job) job asked = {0};
    PyObject *items;
    if (!PyArg_ParseTuple(arguments, "O&O!OpO!Y", borrow_array, &asked.numbers, &PyList_Type,
                          &items, &asked.missing, &asked.as_picture, &PyDict_Type, &asked.keywords,
                          &asked.stop))
        return NULL;
    asked.missing_value = asked.missing == Py_None ? 0 : PyFloat_AsDouble(asked.missing);
    if (PyErr_Occurred() || !borrow_metadata(items, &asked.metadata) ||
        !run(&asked, asked.as_picture ? compress_pixels : compress_array))
        return NULL;
    const results *made = asked.made;
    svdimg_bytes file = made->picture_file ? made->picture_file->file : made->stack_file->file;
    unsigned notices =
        made->picture_file ? made->picture_file->report.notices : made->stack_file->notices;
    return Py_BuildValue("y#O", (const char *)file.data, (Py_ssize_t)file.size,
                         notices & SVDIMG_NOTICE_RANK_LOWERED ? Py_True : Py_False);
}

static svdimg_status decode(svdimg_context *context, const svdimg_options *options, void *self)
{
    job *asked = self;
    const void *data = asked->file.buf;
    size_t size = (size_t)asked->file.len;
    if (!asked->as_picture)
        return svdimg_decompress_stack(context, data, size, options, &asked->made->stack);
    svdimg_image image;
    svdimg_status status = svdimg_decompress_with(context, data, size, options, &image);
    asked->made->pixels =
        (svdimg_pixels){.channels = image.channels + (image.alpha != NULL), .depth = image.depth};
    if (status == SVDIMG_OK)
        status = svdimg_image_to_pixels(context, &image, &asked->made->pixels);
    svdimg_image_free(&image);
    return status;
}

static svdimg_array array_of_pixels(const svdimg_pixels *pixels)
{
    ptrdiff_t bytes = pixels->depth / 8;
    return (svdimg_array){pixels->data,
                          bytes == 1 ? SVDIMG_ENTRIES_UINT8 : SVDIMG_ENTRIES_UINT16,
                          pixels->channels == 1 ? 2 : 3,
                          {pixels->height, pixels->width, (size_t)pixels->channels},
                          {(ptrdiff_t)pixels->stride, pixels->channels * bytes, bytes}};
}

static PyObject *decompress(PyObject *module, PyObject *arguments)
{
    (void)module;
    SCOPED(end_job) job asked = {0};
    if (!PyArg_ParseTuple(arguments, "y*pO!Y", &asked.file, &asked.as_picture, &PyDict_Type,
                          &asked.keywords, &asked.stop) ||
        !run(&asked, decode))
        return NULL;
    return Py_BuildValue("ON", asked.owner,
                         array_interface(asked.as_picture
                                             ? array_of_pixels(&asked.made->pixels)
                                             : svdimg_stack_as_array(&asked.made->stack)));
}

static svdimg_status look_into(svdimg_context *context, const svdimg_options *options, void *self)
{
    (void)options;
    job *asked = self;
    results *made = asked->made;
    const void *data = asked->file.buf;
    size_t size = (size_t)asked->file.len;
    svdimg_status status = svdimg_inspect(context, data, size, &made->info, &made->stack.metadata);
    if (status != SVDIMG_OK || made->info.layout != SVDIMG_LAYOUT_STACK)
        return status;
    svdimg_stack_free(&made->stack);
    return svdimg_inspect_stack(context, data, size, &made->stack);
}

static PyObject *inspect(PyObject *module, PyObject *arguments)
{
    (void)module;
    SCOPED(end_job) job asked = {0};
    if (!PyArg_ParseTuple(arguments, "y*O!", &asked.file, &PyDict_Type, &asked.keywords) ||
        !run(&asked, look_into))
        return NULL;
    char *json = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&json, &size);
    if (!stream)
        return PyErr_NoMemory();
    /* JSON needs a decimal point, whatever locale the program has set. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0), before = uselocale(plain);
    reporter out = report_begin(stream);
    describe_contents(&out, &asked.made->info, &asked.made->stack);
    report_end(&out);
    uselocale(before);
    freelocale(plain);
    fclose(stream);
    PyObject *result = Py_BuildValue("sN", json, metadata_list(&asked.made->stack.metadata));
    free(json);
    return result;
}

PyMODINIT_FUNC PyInit__native(void);
PyMODINIT_FUNC PyInit__native(void)
{
    static PyMethodDef functions[] = {
        {"svd", svd, METH_VARARGS, NULL},           {"spectrum", spectrum, METH_VARARGS, NULL},
        {"compress", compress, METH_VARARGS, NULL}, {"decompress", decompress, METH_VARARGS, NULL},
        {"inspect", inspect, METH_VARARGS, NULL},   {0}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "svdimg._native",
                                     .m_size = -1, .m_methods = functions};
    reports_prepare(&(cli_options){.given[OPTION_JSON] = true});
    PyObject *module = PyModule_Create(&definition);
    if (module && (!calls_prepare(module) ||
                   PyModule_AddStringConstant(module, "version", svdimg_version()) < 0))
        Py_CLEAR(module);
    return module;
}
