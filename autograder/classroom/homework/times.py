"""Times as an instructor types and reads them. nbgrader keeps them in UTC, without a zone."""

import re
from datetime import UTC, datetime, timezone

from autograder.errors import PosencError

TIME = re.compile(
    r"(?P<day>2\d{3}-\d\d-\d\d)(?:[ T](?P<clock>\d\d?:\d\d(?::\d\d)?))? ?(?P<zone>.*)"
)
ZONE = re.compile(r"|Z|UTC|[+-]\d\d:?\d\d")


def read_time(text: str, zone: timezone | None = None) -> datetime:
    """A day alone lasts until its end. Without a zone, it is in `zone`, or else this machine's."""
    match = TIME.fullmatch(text.strip())
    try:
        if match and ZONE.fullmatch(match["zone"]):
            hour, _, rest = (match["clock"] or "23:59").partition(":")
            stated = match["zone"].replace("UTC", "Z")
            time = datetime.fromisoformat(f"{match['day']}T{hour:0>2}:{rest}{stated}")
            return time if time.tzinfo else time.replace(tzinfo=zone) if zone else time.astimezone()
    except ValueError:
        pass
    raise PosencError(
        f'Cannot read the time {text!r}. Write it as 2027-03-05, as "2027-03-05 17:00", or with '
        'a zone, as "2027-03-05 17:00 -05:00".'
    )


def in_utc(time: datetime) -> datetime:
    return time.astimezone(UTC).replace(tzinfo=None)


def shown(utc: datetime, zone: timezone) -> str:
    return f"{utc.replace(tzinfo=UTC).astimezone(zone):%a %Y-%m-%d %H:%M %Z}"
