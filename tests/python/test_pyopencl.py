"""PyOpenCL arrays: their views, queues, events and allocators."""

import time

import ml_dtypes
import numpy as np
import pyopencl as cl
import pyopencl.array
import pyopencl.tools
import pytest
from numpy.testing import assert_array_equal

import tenred

HOST = np.random.default_rng(0).integers(-99, 99, (6, 70)).astype("f4")


@pytest.fixture(scope="module")
def queue():
    context = cl.create_some_context(interactive=False)  # Intel's runtime needs it held
    yield cl.CommandQueue(context)  # noqa: PT022


@pytest.mark.parametrize(
    "view", [lambda x: x, lambda x: x.T, lambda x: x[1:, 3:], lambda x: x[::-1, ::-2]]
)
def test_views(queue, view):
    most, where = tenred.reduce(view(cl.array.to_device(queue, HOST)), ["max", "argmax"], -1)
    assert isinstance(most, cl.array.Array)
    assert most.queue is queue
    assert_array_equal(most.get(), view(HOST).max(-1), strict=True)
    assert_array_equal(where.get(), view(HOST).argmax(-1), strict=True)


def test_all_axes_and_empty_arrays(queue):
    assert tenred.sum(cl.array.to_device(queue, HOST)).get() == HOST.sum()
    empty = cl.array.empty(queue, (0, 3), "f4")
    assert_array_equal(tenred.sum(empty, 0).get(), [0, 0, 0])
    assert tenred.sum(empty, 1).shape == (0,)


def test_bfloat16(queue):
    x = cl.array.to_device(queue, (HOST.view("u4") >> 16).astype("u2"))
    assert_array_equal(tenred.sum(x.view(ml_dtypes.bfloat16), 1).get(), HOST.sum(1), strict=True)


def test_out_with_gaps(queue):
    whole = cl.array.to_device(queue, np.full(12, -1, "f4"))
    out = whole[1::2]
    assert tenred.sum(cl.array.to_device(queue, HOST), 1, out=out) is out
    assert_array_equal(whole.get().reshape(6, 2).T, [[-1] * 6, HOST.sum(1)])


@pytest.mark.parametrize(
    "make_allocator",
    [
        lambda queue: cl.tools.MemoryPool(cl.tools.ImmediateAllocator(queue)),
        lambda queue: cl.tools.SVMAllocator(queue.context, queue=queue),
        lambda queue: cl.tools.SVMPool(cl.tools.SVMAllocator(queue.context, queue=queue)),
    ],
    ids=["pool", "svm", "svm pool"],
)
def test_allocators(queue, make_allocator):
    x = cl.array.to_device(queue, HOST, allocator=make_allocator(queue))
    total = tenred.sum(x[1:], 1)
    assert total.allocator is x.allocator
    assert_array_equal(total.get(), HOST[1:].sum(1))


@pytest.mark.parametrize("held", ["x", "out"])
def test_waits_for_events_on_the_device_and_not_on_the_host(queue, held):
    x, out = cl.array.to_device(queue, HOST), cl.array.to_device(queue, np.zeros(6, "f4"))
    tenred.sum(x, 1, out=out).finish()
    other, gate = cl.CommandQueue(queue.context), cl.UserEvent(queue.context)
    target, data = (x, 2 * HOST) if held == "x" else (out, np.full(6, -1, "f4"))
    try:
        write = cl.enqueue_copy(other, target.data, data, wait_for=[gate], is_blocking=False)
        target.add_event(write)
        tenred.sum(x, 1, out=out)
        queue.flush()
        time.sleep(0.1)  # long enough for work that did not wait to be done
        assert out.events[-1].command_execution_status != cl.command_execution_status.COMPLETE
    finally:
        gate.set_status(cl.command_execution_status.COMPLETE)
        other.finish()
    assert_array_equal(out.with_queue(other).get(), (data if held == "x" else HOST).sum(1))


def test_many_queues_that_come_and_go(queue):
    x = cl.array.to_device(queue, HOST)
    for _ in range(40):
        total = tenred.sum(x.with_queue(cl.CommandQueue(queue.context)), 1)
        assert_array_equal(total.get(), HOST.sum(1))


def test_refusals(queue):
    x = cl.array.to_device(queue, HOST)
    context = cl.Context(queue.context.devices)
    foreign = cl.array.empty(cl.CommandQueue(context), 6, "f4")
    with pytest.raises(ValueError, match="no queue"):
        tenred.sum(x.with_queue(None))
    with pytest.raises(TypeError, match="ndarray"):
        tenred.sum(x, 1, out=np.empty(6, "f4"))
    with pytest.raises(tenred.InvalidError, match="overlap"):
        tenred.sum(x, 0, out=x[0])
    with pytest.raises(tenred.InvalidError, match="context"):
        tenred.sum(x, 1, out=foreign)
    with pytest.raises(TypeError, match=">f4"):
        tenred.sum(x.view(">f4"))
