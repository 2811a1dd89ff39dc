# cython: language_level=3
"""Reads and makes the capsules of DLPack, whose layout is that of its standard."""

from cpython.pycapsule cimport PyCapsule_GetPointer, PyCapsule_IsValid
from cpython.ref cimport Py_DECREF, Py_INCREF, PyObject
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t, uintptr_t
from libc.stdlib cimport calloc, free


cdef extern from "Python.h":
    bint Py_IsInitialized() nogil

    # A destructor may not hold a reference to its capsule.
    int dying_capsule_is_valid "PyCapsule_IsValid"(PyObject *, const char *)
    void *dying_capsule_pointer "PyCapsule_GetPointer"(PyObject *, const char *)
    object new_capsule "PyCapsule_New"(void *, const char *, void (*)(PyObject *) noexcept)


cdef struct DLDevice:
    int32_t type, id

cdef struct DLDataType:
    uint8_t code, bits
    uint16_t lanes

cdef struct DLTensor:
    void *data
    DLDevice device
    int32_t ndim
    DLDataType dtype
    int64_t *shape
    int64_t *strides
    uint64_t byte_offset

cdef struct DLManagedTensor:
    DLTensor tensor
    void *manager
    void (*deleter)(DLManagedTensor *) noexcept nogil

cdef struct DLManagedTensorVersioned:
    uint32_t major, minor
    void *manager
    void (*deleter)(DLManagedTensorVersioned *) noexcept nogil
    uint64_t flags
    DLTensor tensor

cdef enum:
    READ_ONLY = 1
    IS_COPIED = 2

KINDS = {0: "i", 1: "u", 2: "f", 5: "c", 6: "b"}  # NumPy's letter for each code
CODES = {kind: code for code, kind in KINDS.items()}


def read(capsule):
    """The address, shape, strides in elements or None, type, and whether it may be written.

    The last is None for a capsule without a version, which cannot say.
    The capsule is not consumed, so the memory is valid for as long as that lives.
    """
    cdef DLManagedTensorVersioned *versioned
    cdef DLTensor *tensor
    writable = None
    if PyCapsule_IsValid(capsule, b"dltensor_versioned"):
        versioned = <DLManagedTensorVersioned *>PyCapsule_GetPointer(capsule, b"dltensor_versioned")
        if versioned.major != 1:
            raise TypeError(f"the array is of DLPack {versioned.major}, and wefft reads DLPack 1")
        tensor, writable = &versioned.tensor, not versioned.flags & (READ_ONLY | IS_COPIED)
    else:
        tensor = &(<DLManagedTensor *>PyCapsule_GetPointer(capsule, b"dltensor")).tensor
    if tensor.dtype.code not in KINDS or tensor.dtype.lanes != 1 or tensor.dtype.bits % 8:
        raise TypeError(f"the array's type, with DLPack's code {tensor.dtype.code}, is not NumPy's")
    shape = tuple([tensor.shape[k] for k in range(tensor.ndim)])
    strides = tuple([tensor.strides[k] for k in range(tensor.ndim)]) if tensor.strides else None
    return (<uintptr_t>tensor.data + tensor.byte_offset, shape, strides,
            f"{KINDS[tensor.dtype.code]}{tensor.dtype.bits // 8}", writable)


cdef void release(void *owner, void *managed) noexcept nogil:
    if Py_IsInitialized():
        with gil:
            Py_DECREF(<object>owner)
    free(managed)


cdef void delete(DLManagedTensor *managed) noexcept nogil:
    release(managed.manager, managed)


cdef void delete_versioned(DLManagedTensorVersioned *managed) noexcept nogil:
    release(managed.manager, managed)


cdef void delete_unless_consumed(PyObject *capsule) noexcept:
    if dying_capsule_is_valid(capsule, b"dltensor"):
        delete(<DLManagedTensor *>dying_capsule_pointer(capsule, b"dltensor"))
    elif dying_capsule_is_valid(capsule, b"dltensor_versioned"):
        delete_versioned(
            <DLManagedTensorVersioned *>dying_capsule_pointer(capsule, b"dltensor_versioned"))


def wrap(owner, uintptr_t address, tuple device, tuple shape, tuple strides, str kind, int size,
         bint versioned):
    """A capsule of writable memory that keeps `owner` alive. The strides count elements."""
    if kind not in CODES:
        raise BufferError(f"DLPack has no type of the kind {kind!r}")
    cdef int ndim = len(shape)
    cdef void *managed = calloc(1, sizeof(DLManagedTensorVersioned) + 2 * ndim * sizeof(int64_t))
    if not managed:
        raise MemoryError
    cdef int64_t *numbers = <int64_t *>(<DLManagedTensorVersioned *>managed + 1)
    cdef DLTensor tensor
    try:
        for i, number in enumerate(shape + strides[:ndim]):
            numbers[i] = number
        tensor = DLTensor(<void *>address, DLDevice(device[0], device[1]), ndim,
                          DLDataType(CODES[kind], 8 * size, 1), numbers, numbers + ndim, 0)
        if versioned:
            (<DLManagedTensorVersioned *>managed)[0] = DLManagedTensorVersioned(
                1, 0, <void *>owner, delete_versioned, 0, tensor)
            capsule = new_capsule(managed, b"dltensor_versioned", delete_unless_consumed)
        else:
            (<DLManagedTensor *>managed)[0] = DLManagedTensor(tensor, <void *>owner, delete)
            capsule = new_capsule(managed, b"dltensor", delete_unless_consumed)
    except BaseException:
        free(managed)
        raise
    Py_INCREF(owner)
    return capsule
