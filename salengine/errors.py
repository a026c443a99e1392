"""The two ways in which work ends early by design."""


class UserError(Exception):
    """A problem that the user can mend. The message is shown as it is, so it names the cause and the cure."""


class Cancelled(Exception):
    """The user stopped the work."""
