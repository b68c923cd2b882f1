"""The one error that users see."""


class InputError(ValueError):
    """The data or the options cannot give an answer; the message says why and what to do.

    `option` is the Python name of the option at fault, or of the one that would settle it.
    """

    def __init__(self, message: str, option: str | None = None) -> None:
        super().__init__(message)
        self.option = option
