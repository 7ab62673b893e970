"""Who is building what, and what was claimed since the agreement. It stays in this work tree, out of git."""

import time

import msgspec
from msgspec import Struct

from muniment.features.board.files import LOCAL_FOLDER, WorkFiles

_FILE = f"{LOCAL_FOLDER}/activity.json"


class Touch(Struct, frozen=True, omit_defaults=True):
    """An item was marked as building, or flipped. Neither need leave a trace in its own file."""

    agreement: str
    """The commit that was the agreement then."""
    builder: str = ""
    building_until: int = 0

    @property
    def is_building(self) -> bool:
        return time.time() < self.building_until

    @property
    def has_expired(self) -> bool:
        return bool(self.building_until) and not self.is_building


Activity = dict[str, Touch]


def read_activity(files: WorkFiles) -> Activity:
    try:
        return msgspec.json.decode(files.read(_FILE), type=Activity)
    except (OSError, ValueError):
        return {}  # It is only presence, and the next mark writes it afresh.


def write_activity(files: WorkFiles, activity: Activity) -> None:
    files.write(_FILE, msgspec.json.encode(activity))
