#include "python/native/call.h"

#include <math.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

static const char *const OPTION_NAMES[SVDIMG_OPTION_COUNT] = {
    [SVDIMG_OPTION_LAYOUT] = "layout",
    [SVDIMG_OPTION_QUALITY] = "quality",
    [SVDIMG_OPTION_RANK] = "rank",
    [SVDIMG_OPTION_ERROR] = "error",
    [SVDIMG_OPTION_ENERGY] = "energy",
    [SVDIMG_OPTION_PSNR] = "psnr",
    [SVDIMG_OPTION_SIZE] = "size",
    [SVDIMG_OPTION_FIT] = "fit",
    [SVDIMG_OPTION_LOSSLESS] = "lossless",
    [SVDIMG_OPTION_MAX_ERROR] = "max_error",
    [SVDIMG_OPTION_FRAME] = "frame",
    [SVDIMG_OPTION_FRAME_AXIS] = "frame_axis",
    [SVDIMG_OPTION_KEEP_ALPHA] = "keep_alpha"};

static PyObject *error_type;

/* Starting threads, or reading the system's limits again, would take as long as a small job does.
 */
static svdimg_settings small_job;

static _Atomic int running_calls;
static _Atomic bool exiting;

static bool goes_on(void *stop, double done)
{
    (void)done;
    return !exiting && !*(volatile char *)stop;
}

/* OpenBLAS frees its buffers at exit, under any daemon thread that is still at work. */
static void end_calls(void)
{
    exiting = true;
    while (running_calls > 0)
        usleep(1000);
}

static void forget_calls(void)
{
    running_calls = 0;
}

bool calls_prepare(PyObject *module)
{
    small_job = svdimg_default_settings();
    small_job.threads = 1;
    Py_AtExit(end_calls);
    pthread_atfork(NULL, NULL, forget_calls);
    error_type = PyErr_NewExceptionWithDoc(
        "svdimg.Error", "The library failed: a damaged file, a limit, or a target out of reach.",
        NULL, NULL);
    return PyModule_AddObjectRef(module, "Error", error_type) == 0;
}

static double number_in(PyObject *keywords, const char *name, double otherwise)
{
    PyObject *value = PyDict_GetItemString(keywords, name);
    return value ? PyFloat_AsDouble(value) : otherwise;
}

static svdimg_context *context_from(PyObject *keywords, svdimg_settings usual,
                                    svdimg_options *options)
{
    for (svdimg_option option = 0; option < SVDIMG_OPTION_COUNT; option++)
        if (OPTION_NAMES[option] && PyDict_GetItemString(keywords, OPTION_NAMES[option]))
            svdimg_options_set(options, option, number_in(keywords, OPTION_NAMES[option], 0));
    return svdimg_context_create(&(svdimg_settings){
        (int)fmin(number_in(keywords, "threads", usual.threads), INT_MAX),
        (uint64_t)fmin(number_in(keywords, "max_memory", (double)usual.max_memory), 1e18),
        (uint64_t)fmin(number_in(keywords, "max_work", (double)usual.max_work), 1e18)});
}

bool call_library(PyObject *keywords, PyObject *stop, bool is_small, library_work *work, void *job)
{
    svdimg_options *options = svdimg_options_create();
    svdimg_context *context =
        options ? context_from(keywords, is_small ? small_job : (svdimg_settings){0}, options)
                : NULL;
    if (!context) {
        svdimg_options_free(options);
        PyErr_NoMemory();
        return false;
    }
    if (stop)
        svdimg_set_progress(context, goes_on, PyByteArray_AsString(stop));
    running_calls++;
    PyThreadState *thread = PyEval_SaveThread();
    svdimg_status status = work(context, options, job);
    running_calls--;
    PyEval_RestoreThread(thread);
    if (status != SVDIMG_OK)
        PyErr_Format(status == SVDIMG_BAD_ARGUMENT ? PyExc_ValueError : error_type, "%s",
                     svdimg_message(context));
    svdimg_context_free(context);
    svdimg_options_free(options);
    return status == SVDIMG_OK;
}

/* Linked statically, this module's OpenBLAS is its own, and reads the environment through here. It
 * then starts no threads, and NumPy's is none the wiser. */
/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
char *__real_getenv(const char *name);
char *__wrap_getenv(const char *name);
char *__wrap_getenv(const char *name)
{
    return strcmp(name, "OPENBLAS_NUM_THREADS") == 0 ? "1" : __real_getenv(name);
}
/* NOLINTEND(bugprone-reserved-identifier) */
