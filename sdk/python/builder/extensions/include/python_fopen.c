// Opens a file as Python's `os.open` does here, so that a C library finds the same files as Python code.

#include <Python.h>
#include <fcntl.h>

FILE *python_fopen(const char *path, const char *mode) {
  int flags = mode[0] == 'r' ? O_RDONLY : O_WRONLY | O_CREAT | (mode[0] == 'a' ? O_APPEND : O_TRUNC);
  PyGILState_STATE state = PyGILState_Ensure();
  PyObject *os = PyImport_ImportModule("os");
  PyObject *opened = os ? PyObject_CallMethod(os, "open", "yii", path, flags, 0666) : NULL;
  int descriptor = opened ? PyLong_AsInt(opened) : -1;
  int number = EIO;
  if (!opened) {
    PyObject *error = PyErr_GetRaisedException();
    PyObject *code = PyObject_GetAttrString(error, "errno");
    if (code && PyLong_Check(code)) number = PyLong_AsInt(code);
    PyErr_Clear();
    Py_XDECREF(code);
    Py_XDECREF(error);
  }
  Py_XDECREF(opened);
  Py_XDECREF(os);
  PyGILState_Release(state);
  if (descriptor >= 0) return fdopen(descriptor, mode);
  errno = number;
  return NULL;
}
