#include "python/native/arrays.h"

#include <stdlib.h>
#include <string.h>

/* In the order of svdimg_entry_type: the codes of the buffer protocol, and NumPy's. */
static const char BUFFER_CODES[] = "BbHhfd";
static const char *const TYPE_NAMES[] = {"=u1", "=i1", "=u2", "=i2", "=f4", "=f8"};

int borrow_array(PyObject *object, void *borrowed)
{
    borrowed_array *into = borrowed;
    const Py_buffer *buffer = &into->buffer;
    if (PyObject_GetBuffer(object, &into->buffer, PyBUF_RECORDS_RO) < 0)
        return 0;
    const char *code = strchr(BUFFER_CODES, buffer->format[strspn(buffer->format, "@=<")]);
    if (!code || !*code) {
        PyErr_SetString(PyExc_TypeError, "the array's type is not one of the library's");
        return 0;
    }
    into->array =
        (svdimg_array){buffer->buf, (svdimg_entry_type)(code - BUFFER_CODES), .axes = buffer->ndim};
    for (int axis = 0; axis < buffer->ndim && axis < SVDIMG_MAX_AXES; axis++) {
        into->array.shape[axis] = (size_t)buffer->shape[axis];
        into->array.strides[axis] = buffer->strides[axis];
    }
    return 1;
}

PyObject *array_interface(svdimg_array array)
{
    PyObject *shape = PyTuple_New(array.axes), *strides = PyTuple_New(array.axes);
    for (int axis = 0; shape && strides && axis < array.axes; axis++) {
        PyTuple_SetItem(shape, axis, PyLong_FromSize_t(array.shape[axis]));
        PyTuple_SetItem(strides, axis, PyLong_FromSsize_t(array.strides[axis]));
    }
    return Py_BuildValue("{s:i,s:s,s:N,s:N,s:(NO)}", "version", 3, "typestr",
                         TYPE_NAMES[array.type], "shape", shape, "strides", strides, "data",
                         PyLong_FromVoidPtr(array.data), Py_False);
}

bool borrow_metadata(PyObject *list, svdimg_metadata *metadata)
{
    metadata->count = (size_t)PyList_Size(list);
    if (!(metadata->items = calloc(metadata->count + 1, sizeof *metadata->items)))
        return PyErr_NoMemory();
    for (size_t i = 0; i < metadata->count; i++) {
        int kind;
        const char *data;
        Py_ssize_t size;
        if (!PyArg_ParseTuple(PyList_GetItem(list, (Py_ssize_t)i), "iy#", &kind, &data, &size))
            return false;
        metadata->items[i] =
            (svdimg_metadata_item){(svdimg_metadata_kind)kind, {(uint8_t *)data, (size_t)size}};
    }
    return true;
}

PyObject *metadata_list(const svdimg_metadata *metadata)
{
    PyObject *list = PyList_New((Py_ssize_t)metadata->count);
    for (size_t i = 0; list && i < metadata->count; i++) {
        const svdimg_metadata_item *item = &metadata->items[i];
        PyObject *pair = Py_BuildValue("iy#", (int)item->kind,
                                       item->bytes.size ? (const char *)item->bytes.data : "",
                                       (Py_ssize_t)item->bytes.size);
        if (pair)
            PyList_SetItem(list, (Py_ssize_t)i, pair);
        else
            Py_CLEAR(list);
    }
    return list;
}
