/* One call into the library, made without the interpreter's lock. */
#ifndef SVDIMG_PYTHON_NATIVE_CALL_H
#define SVDIMG_PYTHON_NATIVE_CALL_H

#define Py_LIMITED_API 0x030B0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "svdimg.h"

typedef svdimg_status library_work(svdimg_context *context, const svdimg_options *options,
                                   void *job);

/* Adds the exception Error to the module. */
bool calls_prepare(PyObject *module);

/* The keywords are a dict of numbers, by the names of options and settings. Unless NULL, `stop` is
 * a bytearray whose first byte, once set, cancels the call. False if it raised. */
bool call_library(PyObject *keywords, PyObject *stop, bool is_small, library_work *work, void *job);

#endif
