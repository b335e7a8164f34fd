"""Bringing the stored state of an earlier saved fit up to the current format version."""

from collections.abc import Callable
from typing import Any

Fields = dict[str, Any]  # of a stored object, still packed


def _panel_model_1(old: Fields) -> Fields:
    """Priors and floors followed the scale; only fixed leniency tied repeated votes together."""
    views = old["leniency"] == "fixed"
    return {**old, "priors_from": "scale", "panel_gaps": "remove", "views": views}


# For each version, and each stored class that changed after it: its fields in the next version.
# A step spells out what the old release did, so that a later default never changes an old fit.
STEPS: dict[int, dict[str, Callable[[Fields], Fields]]] = {
    1: {"panel_model": _panel_model_1},
}


def migrated(packed: Any, version: int) -> Any:
    """The packed state of a file of this version, as the current release would have written it."""
    if isinstance(packed, list):
        return [migrated(item, version) for item in packed]
    if not isinstance(packed, dict):
        return packed
    own = {key: migrated(item, version) for key, item in packed.items()}
    if own.get("type") == "object":
        for since, changes in STEPS.items():
            if since >= version and own["class"] in changes:
                own["fields"] = changes[own["class"]](own["fields"])
    return own
