"""An exception for each tenred_status."""


class Error(Exception):
    """The base of what the library raises. The text is the library's message."""


class InvalidError(Error, ValueError):
    """The request is wrong on any device."""


class UnsupportedError(Error):
    """The request is right, but this device cannot serve it."""


class OutOfMemoryError(Error, MemoryError):
    """Memory ran out, on the host or on the device."""


class NoDeviceError(Error):
    """There is no such OpenCL device."""


class BuildError(Error):
    """A program did not compile. The text holds the compiler's log."""


class DriverError(Error):
    """An OpenCL call failed."""


_BY_STATUS = (
    InvalidError,
    UnsupportedError,
    OutOfMemoryError,
    NoDeviceError,
    BuildError,
    DriverError,
)


def from_status(status: int, message: bytes) -> Error:
    return _BY_STATUS[status - 1](message.decode(errors="replace"))
