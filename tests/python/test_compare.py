"""scripts/compare, on one small case."""

import json
import subprocess
import sys
import sysconfig
from pathlib import Path
from xml.etree import ElementTree

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts/compare"
COMMAND = Path(sysconfig.get_path("scripts"), "tenred")
# A JAX whose first process crashes, and whose later ones give wrong results.
BROKEN_JAX = """
import os, numpy
if not os.path.exists("crashed"):
    open("crashed", "w").close()
    os.abort()
class Result(numpy.ndarray):
    def block_until_ready(self): return self
devices = lambda kind: [None]
device_put = lambda x, place: x
jit = lambda function: lambda x: (function(x) * 2).view(Result)
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compare")
    (folder / "jax.py").write_text(BROKEN_JAX)
    options = ["--match=se_pool|decode_rms", "--engine=cpu", "--peers=jax,numpy,onnxruntime"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(folder))
        patch.setenv("TENRED_CACHE_DIR", "none")
        command = [sys.executable, SCRIPT, *options, f"--tenred={COMMAND}", f"--out={folder}"]
        subprocess.run(command, cwd=folder, check=True)
    return folder


def test_a_crash_costs_one_case_and_a_wrong_result_is_marked(folder):
    rows = json.loads((folder / "compare.json").read_text())["batches"]["small"]
    assert rows["decode_rms"]["JAX"] == {"error": "its process ended"}
    assert not rows["se_pool"]["JAX"]["agrees"]
    assert all(row[peer]["agrees"] for row in rows.values() for peer in ("NumPy", "ONNX Runtime"))


def test_table_and_chart(folder):
    lines = (folder / "compare.md").read_text().splitlines()
    assert "| Case | Limit | tenred | JAX | NumPy | ONNX Runtime | Best peer |" in lines
    assert "| **Cases** | 2 | 2 | 1 | 2 | 2 | 2 |" in lines
    assert "se_pool" in "".join(ElementTree.parse(folder / "compare.svg").getroot().itertext())
