/* The keyword options of a reduction: tenred.Options. */
#include "native.h"

/* A word, and the words for the values 0, 1, ... of its enum. */
typedef struct choice {
    const char *option;
    const char *words[4];
    const char *given;
    int value;
} choice;

static bool resolve(choice *c) {
    if (!c->given)
        return true;
    for (c->value = 0; c->words[c->value]; c->value++)
        if (strcmp(c->given, c->words[c->value]) == 0)
            return true;
    if (c->words[2])
        PyErr_Format(PyExc_ValueError, "%s is '%s'; it must be '%s', '%s' or '%s'", c->option,
                     c->given, c->words[0], c->words[1], c->words[2]);
    else
        PyErr_Format(PyExc_ValueError, "%s is '%s'; it must be '%s' or '%s'", c->option, c->given,
                     c->words[0], c->words[1]);
    return false;
}

static int to_scalars(PyObject *sequence, void *scalars) {
    Py_ssize_t count = PySequence_Size(sequence);
    if (count > TENRED_MAX_SCALARS)
        PyErr_Format(PyExc_ValueError, "there are %zd scalars; a reducer takes %d at most", count,
                     TENRED_MAX_SCALARS);
    for (Py_ssize_t i = 0; i < count && !PyErr_Occurred(); i++) {
        PyObject *item = PySequence_GetItem(sequence, i);
        ((double *)scalars)[i] = item ? PyFloat_AsDouble(item) : 0;
        Py_XDECREF(item);
    }
    return !PyErr_Occurred();
}

/* In C, a p of 0 means the default. Here it would pass for NumPy's norm of order 0. */
static int to_power(PyObject *number, void *p) {
    *(double *)p = PyFloat_AsDouble(number);
    if (*(double *)p == 0)
        PyErr_SetString(PyExc_ValueError, "p is 0; it must be finite and at least 1");
    return !PyErr_Occurred();
}

bool read_options(PyObject *options, tenred_reduction_desc *desc, tenred_args *args) {
    if (PyDict_Size(options) == 0)
        return true;
    static char *names[] = {"p",       "eps",        "ddof",     "correction", "nan",
                            "ties",    "overflow",   "rounding", "acc_mode",   "batch_invariant",
                            "reducer", "state_size", "scalars",  nullptr};
    choice nan = {.option = "nan", .words = {"propagate", "skip"}};
    choice ties = {.option = "ties", .words = {"first", "last"}};
    choice overflow = {.option = "overflow", .words = {"saturate", "wrap"}};
    choice rounding = {.option = "rounding", .words = {"nearest", "truncate"}};
    choice acc_mode = {.option = "acc_mode", .words = {"strict", "f16", "f64"}};
    double p = 0, eps = 0, ddof = 0, correction = 0;
    int batch_invariant = 0;
    Py_ssize_t state_size = 0;

    PyObject *none = PyTuple_New(0);
    bool ok = none && PyArg_ParseTupleAndKeywords(
                          none, options, "|$O&dddssssspsnO&:reduce", names, to_power, &p, &eps,
                          &ddof, &correction, &nan.given, &ties.given, &overflow.given,
                          &rounding.given, &acc_mode.given, &batch_invariant, &desc->reducer.source,
                          &state_size, to_scalars, args->scalars);
    Py_XDECREF(none);
    if (!ok || !resolve(&nan) || !resolve(&ties) || !resolve(&overflow) || !resolve(&rounding) ||
        !resolve(&acc_mode))
        return false;
    if (ddof != 0 && correction != 0) {
        PyErr_SetString(PyExc_ValueError, "ddof and correction are the same option; give one");
        return false;
    }
    for (int k = 0; k < TENRED_MAX_OUTPUTS && desc->outputs[k].alg; k++) {
        desc->outputs[k].p = p;
        desc->outputs[k].eps = eps;
        desc->outputs[k].correction = ddof + correction;
    }
    desc->nan = nan.value;
    desc->ties = ties.value;
    desc->overflow = overflow.value;
    desc->rounding = rounding.value;
    desc->acc_mode = acc_mode.value;
    desc->batch_invariant = batch_invariant;
    desc->reducer.state_size = (size_t)state_size;
    return true;
}
