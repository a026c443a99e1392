import pytest
import torch

from salengine.errors import UserError
from salengine.models.device import Hardware, choose_hardware

CUDA_13 = ["sm_75", "sm_80", "sm_86", "sm_90", "sm_100", "sm_120"]


@pytest.mark.parametrize(
    ("capability", "built_for", "expected"),
    [
        ((6, 1), CUDA_13, None),
        ((7, 0), CUDA_13, None),
        ((13, 0), CUDA_13, None),
        ((7, 5), CUDA_13, "cuda, float16"),
        ((8, 9), CUDA_13, "cuda, bfloat16"),
        ((13, 0), [*CUDA_13, "compute_120"], "cuda, bfloat16"),
        ((6, 1), ["sm_50", "sm_60", "sm_70"], "cuda, float32"),
        ((9, 0), ["gfx90a"], "cuda, bfloat16"),
    ],
)
def test_a_gpu_is_used_only_if_torch_has_kernels_for_it(capability, built_for, expected, monkeypatch):
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: capability)
    monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: built_for)
    if expected:
        assert str(choose_hardware()) == expected
        return
    assert choose_hardware().device.type == "cpu"
    monkeypatch.setenv("SALSTUDIO_DEVICE", "cuda")
    with pytest.raises(UserError, match="no kernels for a GPU of compute capability {}.{}".format(*capability)):
        choose_hardware()


def fill_the_gpu():
    raise torch.OutOfMemoryError


@pytest.mark.parametrize("overflow", [fill_the_gpu, lambda: torch.empty(2**58), lambda: bytearray(2**60)])
def test_the_batch_shrinks_when_memory_runs_out(overflow):
    def double(batch, room):
        if len(batch) > room:
            overflow()
        return [2 * item for item in batch]

    hardware = Hardware(torch.device("cpu"), torch.float32, 32)
    assert hardware.in_batches(lambda batch: double(batch, 5), range(40)) == list(range(0, 80, 2))
    assert hardware.batch == 4
    with pytest.raises(UserError, match="too little free memory"):
        hardware.in_batches(lambda batch: double(batch, 0), range(4))
