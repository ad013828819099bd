"""Where ONNX Runtime finds tenred's plugin execution provider."""

from pathlib import Path

from . import _native


def get_library_path() -> str:
    """The path to give to `onnxruntime.register_execution_provider_library`."""
    for path in Path(_native.__file__).parent.glob("*tenred_onnxruntime.*"):
        return str(path)
    raise FileNotFoundError(
        "this tenred was built without its ONNX Runtime plugin. To build it, set ONNXRUNTIME_ROOT "
        "to a release archive or conda prefix of ONNX Runtime 1.24 or later, and run "
        "`pip install --force-reinstall --no-deps --no-cache-dir .` in tenred's source folder"
    )


def get_ep_name() -> str:
    """The `ep_name` of the plugin's entry in `onnxruntime.get_ep_devices()`."""
    get_library_path()
    return "TenredExecutionProvider"


def get_ep_names() -> list[str]:
    """The names of all providers in the plugin."""
    return [get_ep_name()]
