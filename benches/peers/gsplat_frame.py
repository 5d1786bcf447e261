"""Times gsplat's whole frame on a scene that the splats benchmark has written out.

Usage: gsplat_frame.py JOB.json... Prints one JSON record for each job, and writes its picture as
8-bit RGB beside the job, so that the caller can check it.
"""

import json
import statistics
import sys
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

import torch
from gsplat import rasterization

SH_C0 = 0.28209479177387814
WARM_UP_SECONDS = 0.7
RUNS = 30


def milliseconds(frame: Callable[[], object]) -> list[float]:
    """Times frames that are queued back to back, once the GPU has raised its clock.

    gsplat itself waits in each frame to read how many entries its lists need.
    """
    warm = time.monotonic() + WARM_UP_SECONDS
    while time.monotonic() < warm:
        frame()
    events = [torch.cuda.Event(enable_timing=True) for _ in range(RUNS + 1)]
    for event in events:
        frame()
        event.record()
    events[-1].synchronize()
    return [start.elapsed_time(end) for start, end in pairwise(events)]


def measure(path: Path) -> dict[str, object]:
    """Runs one job, packed and unpacked, and reports the faster."""
    job = json.loads(path.read_text())
    floats = torch.frombuffer(
        bytearray(Path(job["splats"]).read_bytes()), dtype=torch.float32
    )
    bands = (job["sh_degree"] + 1) ** 2
    one = floats.view(-1, 11 + 3 * bands).cuda()
    offsets = torch.tensor(job["offsets"], device="cuda")
    rows = one.repeat(len(offsets), 1)
    means = rows[:, 0:3] + offsets.repeat_interleave(len(one), dim=0)
    scales, quats = rows[:, 3:6].contiguous(), rows[:, 6:10].contiguous()
    opacities = rows[:, 10].contiguous()
    colors = rows[:, 11:].reshape(-1, bands, 3).contiguous()
    colors[:, 0] = (colors[:, 0] - 0.5) / SH_C0
    view = torch.tensor([job["view"]], device="cuda")
    intrinsics = torch.tensor([job["intrinsics"]], device="cuda")

    def frame(packed: bool) -> torch.Tensor:
        picture: torch.Tensor = rasterization(
            *(means, quats, scales, opacities, colors, view, intrinsics, *job["size"]),
            sh_degree=job["sh_degree"],
            packed=packed,
        )[0]
        return picture

    picture = (frame(False).clamp(0, 1) * 255).round().to(torch.uint8)
    path.with_suffix(".rgb").write_bytes(picture.cpu().numpy().tobytes())
    both = [milliseconds(lambda: frame(True)), milliseconds(lambda: frame(False))]
    times = min(both, key=statistics.median)
    return {
        "case": job["case"],
        "size": len(rows),
        "implementation": "gsplat",
        "median_ms": statistics.median(times),
        "best_ms": min(times),
        "runs": len(times),
    }


if __name__ == "__main__":
    with torch.no_grad():
        for argument in sys.argv[1:]:
            print(json.dumps(measure(Path(argument))))
