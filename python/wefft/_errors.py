"""The failures for which Python has no exception of its own."""


class NoDeviceError(RuntimeError):
    """No device matches the request, or its driver or compiler is missing."""


class DeviceError(RuntimeError):
    """A driver call or a kernel build has failed."""


class MPIError(RuntimeError):
    """An MPI call has failed. Other ranks may not know of it, so abort the job."""
