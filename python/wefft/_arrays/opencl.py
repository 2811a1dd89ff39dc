"""PyOpenCL's arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyopencl as cl
from numpy.typing import NDArray
from pyopencl.array import Array

from wefft._arrays.base import Library, Place, View, room_for
from wefft._layout import Layout


class PyOpenCL(Library):
    def __init__(self, queue: Any) -> None:
        if queue is None:
            raise ValueError("the array has no queue; give it one with with_queue")
        self.queue = queue
        self.place = Place("opencl", queue.context.int_ptr)

    @classmethod
    def on(cls, queue: int) -> "PyOpenCL":
        return cls(cl.CommandQueue.from_int_ptr(queue))

    def view(self, array: Any, written: bool) -> View:
        buffer = array.base_data  # None if there are no elements
        if buffer is not None and not isinstance(buffer, cl.MemoryObjectHolder):
            raise TypeError("the array is in shared virtual memory, and wefft needs a buffer")
        layout = Layout(array.shape, array.strides, array.dtype)
        return View(array, 0 if buffer is None else buffer.int_ptr, layout, offset=array.offset)

    def allocate(self, size: int) -> View:
        return self.view(Array(self.queue, size, np.uint8), True)

    def recast(self, view: View, layout: Layout) -> Any:
        old = view.array
        return Array(
            self.queue,
            layout.shape,
            layout.dtype,
            data=old.base_data,
            offset=old.offset,
            strides=layout.strides,
            events=old.events,
        )

    def ends_at(self, view: View, size: int) -> bool:
        return bool(view.array.base_data.size == view.offset + size)

    def to_host(self, view: View) -> NDArray[Any]:
        block, copy, low = room_for(view.layout)
        if block.size:
            buffer, events = view.array.base_data, view.array.events
            cl.enqueue_copy(
                self.queue, block, buffer, src_offset=view.offset + low, wait_for=events
            )
        return copy

    def upload(self, block: NDArray[np.uint8]) -> View:
        view = self.allocate(block.size)
        view.array.set(block)
        return view

    def _other_queues(self, views: Sequence[View]) -> set[Any]:
        return {view.array.queue for view in views} - {self.queue}

    def events_before(self, views: Sequence[View]) -> list[Any]:
        """What an execution on this queue must wait for."""
        events = [event for view in views for event in view.array.events]
        for queue in self._other_queues(views):
            events.append(cl.enqueue_marker(queue))
            queue.flush()
        return events

    def hold_up(self, views: Sequence[View], done: int) -> None:
        """Takes over the execution's event."""
        event = cl.Event.from_int_ptr(done, retain=False)
        self.queue.flush()
        for view in views:
            view.array.add_event(event)
        for queue in self._other_queues(views):
            cl.enqueue_barrier(queue, wait_for=[event])
