"""Times gather.cl on the first OpenCL GPU, with nothing but the system's OpenCL library.

usage: gather_opencl.py KERNEL RUNS FOLDER...

The folders are as gather.cu describes. Without a device it says why and writes nothing.
Set RESIDENT_OPENCL_ANY to accept a device that is not a GPU.
"""

from __future__ import annotations

import ctypes
import ctypes.util
import os
import sys
from array import array
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint, c_uint64, c_void_p, sizeof
from pathlib import Path

DEVICE_TYPE_GPU = 1 << 2
DEVICE_TYPE_ALL = 0xFFFFFFFF
QUEUE_PROFILING_ENABLE = 1 << 1
MEM_WRITE_ONLY = 1 << 1
MEM_READ_ONLY = 1 << 2
MEM_COPY_HOST_PTR = 1 << 5
PROFILING_COMMAND_START = 0x1282
PROFILING_COMMAND_END = 0x1283

THREADS = 256
WARM_UP_RUNS = 20


class OpenCl:
    """The library, with its two ways of reporting errors turned into exceptions."""

    def __init__(self) -> None:
        self.library = ctypes.CDLL(ctypes.util.find_library("OpenCL") or "libOpenCL.so.1")

    def call(self, name: str, *arguments: object) -> None:
        status = self.library[name](*arguments)
        if status != 0:
            raise RuntimeError(f"{name} failed with status {status}")

    def create(self, name: str, *arguments: object) -> c_void_p:
        function, status = self.library[name], c_int()
        function.restype = c_void_p
        handle = function(*arguments, byref(status))
        if status.value != 0:
            raise RuntimeError(f"{name} failed with status {status.value}")
        return c_void_p(handle)

    def first_device(self) -> c_void_p | None:
        platforms, count, device = (c_void_p * 16)(), c_uint(), c_void_p()
        self.library.clGetPlatformIDs(len(platforms), platforms, byref(count))
        kind = c_uint64(DEVICE_TYPE_ALL if "RESIDENT_OPENCL_ANY" in os.environ else DEVICE_TYPE_GPU)
        for platform in platforms[: count.value]:
            if self.library.clGetDeviceIDs(c_void_p(platform), kind, 1, byref(device), None) == 0:
                return device
        return None


class Gather:
    """The compiled kernel and a queue that profiles it."""

    def __init__(self, cl: OpenCl, device: c_void_p, source: bytes) -> None:
        self.cl = cl
        self.context = cl.create("clCreateContext", None, 1, byref(device), None, None)
        profiling = c_uint64(QUEUE_PROFILING_ENABLE)
        self.queue = cl.create("clCreateCommandQueue", self.context, device, profiling)
        text = c_char_p(source)
        program = cl.create("clCreateProgramWithSource", self.context, 1, byref(text), None)
        cl.call("clBuildProgram", program, 1, byref(device), b"", None, None)
        self.kernel = cl.create("clCreateKernel", program, b"gather")

    def buffer(self, flags: int, size: int, contents: bytes | None) -> c_void_p:
        arguments = (self.context, c_uint64(flags), c_size_t(size), contents)
        return self.cl.create("clCreateBuffer", *arguments)

    def upload(self, path: Path) -> c_void_p:
        contents = path.read_bytes()
        return self.buffer(MEM_READ_ONLY | MEM_COPY_HOST_PTR, len(contents), contents)

    def launch(self, vertices: int) -> c_void_p:
        threads, event = c_size_t(-(-vertices // THREADS) * THREADS), c_void_p()
        grid = (1, None, byref(threads), byref(c_size_t(THREADS)))
        self.cl.call(
            "clEnqueueNDRangeKernel", self.queue, self.kernel, *grid, 0, None, byref(event)
        )
        return event

    def nanoseconds(self, event: c_void_p, moment: int) -> int:
        time = c_uint64()
        self.cl.call("clGetEventProfilingInfo", event, moment, c_size_t(8), byref(time), None)
        return time.value

    def race(self, folder: Path, runs: int) -> None:
        size = (folder / "positions").stat().st_size
        vertices = size // 12
        inputs = ("positions", "indices", "starts", "triangles")
        buffers = [self.upload(folder / name) for name in inputs]
        buffers.append(self.buffer(MEM_WRITE_ONLY, size, None))
        values: list[c_void_p | c_uint] = [*buffers, c_uint(vertices)]
        for index, value in enumerate(values):
            self.cl.call(
                "clSetKernelArg", self.kernel, index, c_size_t(sizeof(value)), byref(value)
            )

        events = [self.launch(vertices) for _ in range(WARM_UP_RUNS + runs)]
        normals = ctypes.create_string_buffer(size)
        whole = (c_size_t(0), c_size_t(size), normals)
        self.cl.call("clEnqueueReadBuffer", self.queue, buffers[-1], 1, *whole, 0, None, None)
        times = array("f")
        for event in events[WARM_UP_RUNS:]:
            start = self.nanoseconds(event, PROFILING_COMMAND_START)
            times.append((self.nanoseconds(event, PROFILING_COMMAND_END) - start) / 1e6)
        (folder / "times").write_bytes(times.tobytes())
        (folder / "normals").write_bytes(normals)
        for buffer in buffers:
            self.cl.call("clReleaseMemObject", buffer)


def main() -> None:
    kernel, runs, *folders = sys.argv[1:]
    try:
        cl = OpenCl()
    except OSError:
        print("the OpenCL library is not installed")
        return
    device = cl.first_device()
    if device is None:
        print("OpenCL finds no GPU; its driver may lack an ICD file (see OCL_ICD_VENDORS)")
        return
    gather = Gather(cl, device, Path(kernel).read_bytes())
    for folder in folders:
        gather.race(Path(folder), int(runs))


if __name__ == "__main__":
    main()
