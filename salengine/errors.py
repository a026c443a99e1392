"""The ways in which work ends early by design."""


class UserError(Exception):
    """A problem that the user can mend. The message is shown as it is, so it names the cause and the cure."""


class Cancelled(Exception):
    """The user stopped the work."""


class UnknownModel(UserError):
    """No model goes by a name. The default model still works."""


class SettingsProblem(UserError):
    """Another device, precision or weights folder in the settings may mend it."""


class WeightsUnavailable(SettingsProblem):
    """Pretrained weights cannot be downloaded. A model that needs none still works."""


class CannotWrite(UserError, OSError):
    """Names the file that was meant, which the system's own error does not."""

    def __init__(self, place: object, error: OSError):
        # NumPy reports only how many bytes it could write.
        self.errno, self.strerror = error.errno, error.strerror or f"the disk may be full ({error})"
        self._place = place

    def __str__(self) -> str:
        return f"Cannot write {self._place}: {self.strerror}."
