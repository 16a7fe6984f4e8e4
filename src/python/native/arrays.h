/* Arrays and metadata, between Python and the library. */
#ifndef SVDIMG_PYTHON_NATIVE_ARRAYS_H
#define SVDIMG_PYTHON_NATIVE_ARRAYS_H

#include "python/native/call.h"

typedef struct {
    svdimg_array array;
    Py_buffer buffer; /* the caller releases it */
} borrowed_array;

/* A converter for PyArg_ParseTuple(), of aligned numbers in the machine's byte order. */
int borrow_array(PyObject *object, void *borrowed);

/* The __array_interface__ of memory that something else keeps alive. */
PyObject *array_interface(svdimg_array array);

/* Both are lists of (kind, bytes). The items borrow the bytes; the caller frees their array. */
bool borrow_metadata(PyObject *list, svdimg_metadata *metadata);
PyObject *metadata_list(const svdimg_metadata *metadata);

#endif
