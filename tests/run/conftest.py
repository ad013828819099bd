"""Tests of `tenred run`, against files that NumPy, ml_dtypes and safetensors write."""

import os
import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest

MIB = 1 << 20


def pytest_addoption(parser):
    built = Path(__file__).parents[2] / "build" / "tenred"
    parser.addoption("--tenred", type=os.path.abspath, default=built, help="the command to test")
    parser.addoption(
        "--sanitized", action="store_true", help="the command cannot start under a cap on memory"
    )


class Command:
    def __init__(self, path, sanitized):
        self.path = path
        self.sanitized = sanitized

    def line(self, *words):
        return [self.path, "run", *map(str, words)]

    def attempt(self, *words, pipe=None, limits=None, **options):
        def set_limits():
            for kind, limit in (limits or {}).items():
                resource.setrlimit(kind, (limit, limit))

        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 120} | options
        return subprocess.run(self.line(*words), input=pipe, preexec_fn=set_limits, **options)

    def __call__(self, *words, **options):
        """What a run that must succeed prints."""
        done = self.attempt(*words, **options)
        assert done.returncode == 0, done.stderr.decode(errors="replace")
        return done.stdout

    def reduce(self, x, *flags, results=1):
        np.save("x.npy", x)
        paths = [f"y{k}.npy" for k in range(results)]
        self(*flags, "x.npy", *paths)
        loaded = [np.load(path) for path in paths]
        return loaded if results > 1 else loaded[0]

    def refusal(self, *words, status=1, memory=4096 * MIB, limits=None, **options):
        """The message of a run that must fail, under caps on memory and time, and leave no file."""
        limits = {resource.RLIMIT_CPU: 20} | (limits or {})
        if not self.sanitized:
            limits[resource.RLIMIT_DATA] = memory
        before = sorted(os.listdir())
        done = self.attempt(*words, limits=limits, **options)
        message = done.stderr.decode(errors="replace")
        assert done.returncode == status, message
        assert "tenred: " in message
        assert "Sanitizer" not in message
        assert not done.stdout
        assert sorted(os.listdir()) == before
        return message

    def refusal_of(self, content, *flags):
        """The message about a file's header, which needs no device and so next to no memory."""
        Path("bad").write_bytes(content)
        return self.refusal(*flags, "bad", "y.npy", memory=64 * MIB)


@pytest.fixture
def run(request, tmp_path, monkeypatch):
    """`tenred run`, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return Command(request.config.getoption("tenred"), request.config.getoption("sanitized"))


@pytest.fixture
def grid():
    """Small whole numbers, which every type holds and sums exactly, in prime extents."""
    return np.random.default_rng(1).integers(0, 8, (3, 5, 7)).astype(np.float32)
