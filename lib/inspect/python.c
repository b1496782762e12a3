#include "lib/inspect/python.h"

#include "lib/inspect/text.h"

/* These are null in a process that has no interpreter. */
#define OPTIONAL __attribute__((weak, visibility("default")))
OPTIONAL int Py_IsInitialized(void);
OPTIONAL void Py_DecRef(void *object);
OPTIONAL void PyErr_Fetch(void **type, void **value, void **traceback);
OPTIONAL void PyErr_Restore(void *type, void *value, void *traceback);
OPTIONAL void *PyFrame_GetBack(void *frame);
OPTIONAL void *PyFrame_GetCode(void *frame);
OPTIONAL int PyFrame_GetLineNumber(void *frame);
OPTIONAL int PyGILState_Check(void);
OPTIONAL int PyGILState_Ensure(void);
OPTIONAL void *PyGILState_GetThisThreadState(void);
OPTIONAL void PyGILState_Release(int state);
OPTIONAL void *PyInterpreterState_Main(void);
OPTIONAL void *PyInterpreterState_ThreadHead(void *interpreter);
OPTIONAL void *PyObject_GetAttrString(void *object, const char *name);
OPTIONAL void *PyThreadState_GetFrame(void *thread);
OPTIONAL void *PyThreadState_Next(void *thread);
OPTIONAL const char *PyUnicode_AsUTF8(void *string);

const void *python_interpreter(void)
{
    bool runs = PyFrame_GetBack && Py_IsInitialized() && PyGILState_GetThisThreadState();
    return runs ? (const void *)PyFrame_GetBack : NULL;
}

bool python_is_free(void)
{
    return PyGILState_Check() ||
           !PyThreadState_Next(PyInterpreterState_ThreadHead(PyInterpreterState_Main()));
}

static void add_attribute(struct text *text, void *code, const char *name)
{
    void *value = PyObject_GetAttrString(code, name);
    const char *letters = value ? PyUnicode_AsUTF8(value) : NULL;
    text_add_name(text, letters ? letters : "?");
    Py_DecRef(value);
}

void python_write_stack(char script[STACK_BYTES])
{
    struct text text = text_in(script, STACK_BYTES);
    int state = PyGILState_Ensure();
    void *exception[3];
    PyErr_Fetch(&exception[0], &exception[1], &exception[2]);
    void *frame = PyThreadState_GetFrame(PyGILState_GetThisThreadState());
    while (frame && text.next + 1 < text.end) {
        void *code = PyFrame_GetCode(frame);
        add_attribute(&text, code, "co_filename");
        text_add(&text, "\t%d\t", PyFrame_GetLineNumber(frame));
        add_attribute(&text, code, "co_name");
        text_add(&text, "\n");
        void *caller = PyFrame_GetBack(frame);
        Py_DecRef(code);
        Py_DecRef(frame);
        frame = caller;
    }
    Py_DecRef(frame);
    PyErr_Restore(exception[0], exception[1], exception[2]);
    PyGILState_Release(state);
}
