"""The date that a page bears. No record holds one, so it never changes a hash."""

import os
from datetime import UTC, date, datetime

from ermodel.errors import InputError
from ermodel.text.wording import quote


def today() -> str:
    """Such as '2 March 2027'. SOURCE_DATE_EPOCH fixes it, as in any reproducible build."""
    fixed = os.environ.get("SOURCE_DATE_EPOCH")
    try:
        day = datetime.fromtimestamp(int(fixed), UTC) if fixed else date.today()
    except (ValueError, OverflowError, OSError):
        raise InputError(
            f"SOURCE_DATE_EPOCH must be whole seconds since 1970, not {quote(str(fixed))}."
        ) from None
    return f"{day.day} {day:%B %Y}"
