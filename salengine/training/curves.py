"""What a run publishes through `Progress.publish` as it goes."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Loss:
    epoch: float
    """Epochs done, with a fraction."""
    loss: float
    """The mean over the training images since the last point."""


@dataclass(frozen=True)
class Validation:
    epoch: int
    loss: float
    ig: float
    """Bits per fixation above the training images' centre bias."""
    nss: float

    @property
    def log_line(self) -> str:
        return f"Epoch {self.epoch}: validation loss {self.loss:.3f}, IG {self.ig:.3f}, NSS {self.nss:.3f}"
