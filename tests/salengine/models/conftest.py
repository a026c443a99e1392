import pytest
import torch
from torch.nn import functional as F

HALF = (torch.bfloat16, torch.float16)


@pytest.fixture
def any_precision(monkeypatch):
    """Half precision as a GPU does it: rounded inputs, float32 sums, a rounded result.

    On a processor without the instructions, torch's own way takes minutes for one image.
    """

    def with_float32_sums(function):
        def run(*arguments, **options):
            dtype = torch.get_autocast_dtype("cpu") if torch.is_autocast_enabled("cpu") else arguments[0].dtype
            if dtype not in HALF or not arguments[0].is_cpu:
                return function(*arguments, **options)

            def widened(value):
                return value.to(dtype).float() if torch.is_tensor(value) and value.is_floating_point() else value

            with torch.autocast("cpu", enabled=False):
                result = function(*map(widened, arguments), **{key: widened(one) for key, one in options.items()})
            return result.to(dtype)

        return run

    for owner, name in (
        (F, "conv2d"),
        (F, "linear"),
        (F, "scaled_dot_product_attention"),
        (torch.Tensor, "__matmul__"),
    ):
        monkeypatch.setattr(owner, name, with_float32_sums(getattr(owner, name)))
