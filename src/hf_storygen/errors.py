"""The error that users can mend."""


class InputError(ValueError):
    """Bad input. The message names the cause and the remedy."""
