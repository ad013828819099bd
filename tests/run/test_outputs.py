"""Outputs appear whole or not at all, and a failure leaves an existing file as it was."""

import io
import os
import resource
import signal
import stat
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from files import assert_same


@pytest.fixture
def old(run, grid):
    """An earlier y.npy, beside the input x.npy."""
    np.save("x.npy", grid)
    Path("y.npy").write_bytes(b"old")
    return Path("y.npy")


def test_replacing_keeps_the_mode_and_the_link(run, old, grid):
    old.chmod(0o640)
    Path("link.npy").symlink_to(old)
    run("x.npy", "link.npy")
    assert_same(np.load(old), grid.sum())
    assert stat.S_IMODE(old.stat().st_mode) == 0o640
    assert Path("link.npy").is_symlink()
    assert sorted(os.listdir()) == ["link.npy", "x.npy", "y.npy"]


def test_new_file_follows_the_umask(run, old):
    name = "-" + "n" * 250 + ".npy"
    run("--", "x.npy", name, umask=0o027)
    assert stat.S_IMODE(os.stat(name).st_mode) == 0o640


def test_redirected_standard_output_is_appended_to(run, old, grid):
    with old.open("ab") as file:
        run("x.npy", "/dev/stdout", stdout=file)
    assert old.read_bytes().startswith(b"old")
    assert_same(np.load(io.BytesIO(old.read_bytes()[3:])), grid.sum())


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ("/dev/full", "No space left"),
        ("absent/z.npy", "its folder: No such file"),
        (".", "Is a directory"),
        ("./y.npy", "named for two results"),
        ("x.npy", "is the input"),
        ("z.csv", "ends in .npy or .safetensors"),
    ],
)
def test_second_output_that_fails_spares_the_first(run, old, grid, second, cause):
    assert cause in run.refusal("--alg=min+max", "x.npy", old, second)
    assert old.read_bytes() == b"old"
    assert_same(np.load("x.npy"), grid)


def test_write_that_stops_part_way(run, old):
    np.save("x.npy", np.ones((2**22, 0), np.float32))
    limits = {resource.RLIMIT_FSIZE: 2**23}  # room for the driver's own files
    assert "y.npy: File too large" in run.refusal("--axes=1", "x.npy", old, limits=limits)
    assert old.read_bytes() == b"old"


def test_interrupt_leaves_nothing_behind(run, old):
    os.mkfifo("unread")  # the command waits here, with its first result written
    before = sorted(os.listdir())
    with subprocess.Popen(run.line("--alg=min+max", "x.npy", old, "unread")) as process:
        deadline = time.monotonic() + 120
        while not any(draft.stat().st_size for draft in Path().glob(".tenred-*")):
            if process.poll() is not None or time.monotonic() > deadline:
                process.kill()
                pytest.fail("the first result was never written")
            time.sleep(0.01)
        process.terminate()
    assert process.returncode == -signal.SIGTERM
    assert sorted(os.listdir()) == before
    assert old.read_bytes() == b"old"


def test_printing_to_a_full_disk_fails(run, old):
    with open("/dev/full", "wb") as full:
        assert "could not write" in run.refusal("x.npy", stdout=full)
