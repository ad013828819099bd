"""Tensor reductions for any OpenCL device, on NumPy and PyOpenCL arrays."""

from . import onnxruntime as onnxruntime
from ._errors import BuildError as BuildError
from ._errors import DriverError as DriverError
from ._errors import Error as Error
from ._errors import InvalidError as InvalidError
from ._errors import NoDeviceError as NoDeviceError
from ._errors import OutOfMemoryError as OutOfMemoryError
from ._errors import UnsupportedError as UnsupportedError
from ._native import ALGORITHMS as _ALGORITHMS
from ._native import VERSION as _VERSION
from ._reduce import Reduction as Reduction
from ._reduce import reduce as reduce
from ._reduce import reduction as _reduction
from ._request import Options as Options
from ._streams import Device as Device
from ._streams import configure as configure
from ._streams import device as device
from ._streams import devices as devices

__version__ = _VERSION
algorithms = tuple(_ALGORITHMS)

sum = _reduction("sum", "sum", "The sum")
prod = _reduction("prod", "mul", "The product")
mean = _reduction("mean", "mean", "The mean")
var = _reduction("var", "var", "The variance, with the divisor n - `ddof`")
std = _reduction("std", "std", "The standard deviation, with the divisor n - `ddof`")
min = amin = _reduction("min", "min", "The least element")
max = amax = _reduction("max", "max", "The greatest element")
argmin = _reduction("argmin", "argmin", "The index of the least element")
argmax = _reduction("argmax", "argmax", "The index of the greatest element")
all = _reduction("all", "all", "Whether no element is zero")
any = _reduction("any", "any", "Whether some element is not zero")
count_nonzero = _reduction("count_nonzero", "count_nonzero", "How many elements are not zero")

nansum = _reduction("nansum", "sum", "`sum` without the NaNs", nan="skip")
nanprod = _reduction("nanprod", "mul", "`prod` without the NaNs", nan="skip")
nanmean = _reduction("nanmean", "mean", "`mean` without the NaNs", nan="skip")
nanvar = _reduction("nanvar", "var", "`var` without the NaNs", nan="skip")
nanstd = _reduction("nanstd", "std", "`std` without the NaNs", nan="skip")
nanmin = _reduction("nanmin", "min", "`min` without the NaNs", nan="skip")
nanmax = _reduction("nanmax", "max", "`max` without the NaNs", nan="skip")
nanargmin = _reduction("nanargmin", "argmin", "`argmin` without the NaNs", nan="skip")
nanargmax = _reduction("nanargmax", "argmax", "`argmax` without the NaNs", nan="skip")

absmax = _reduction("absmax", "absmax", "The largest magnitude")
l1 = _reduction("l1", "l1", "The sum of the magnitudes")
l2 = _reduction("l2", "l2", "The Euclidean norm")
sumsquare = _reduction("sumsquare", "sumsquare", "The sum of the squares")
logsumexp = _reduction("logsumexp", "logsumexp", "The logarithm of the sum of the exponentials")
