"""The screens at which a workspace can be resumed."""

from enum import StrEnum


class ScreenName(StrEnum):
    """The values are saved in workspace files. `DATA` is the editor that suits the dataset's shape."""

    HOME = "home"
    PRACTICE = "practice"
    DATA = "data"
    TABLE = "table"
    PLACING = "placing"
    COLUMNS = "columns"
    TRAIN = "train"
    RESULTS = "results"
    CUTOFF = "cutoff"

    @property
    def shows_workspace(self) -> bool:
        return self not in (ScreenName.HOME, ScreenName.PRACTICE)
