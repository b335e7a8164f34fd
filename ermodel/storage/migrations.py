"""Bringing the stored state of an earlier saved fit up to the current format version."""

from collections.abc import Callable
from typing import Any

from ermodel.arrays import Arrays
from ermodel.storage.format1 import automatic_centre
from ermodel.storage.values import unpack

Fields = dict[str, Any]  # of a stored object, still packed


def _panel_model_1(old: Fields, pools: Arrays) -> Fields:
    """Priors and floors followed the scale; only fixed leniency tied repeated votes together."""
    views = old["leniency"] == "fixed"
    return {**old, "priors_from": "scale", "panel_gaps": "remove", "views": views}


def _league_model_1(old: Fields, pools: Arrays) -> Fields:
    return {**old, "tails": "normal", "risks": "poisson"}


def _sites_model_1(old: Fields, pools: Arrays) -> Fields:
    return {**old, "tails": "normal"}


def _league_centre_1(fit: Fields, pools: Arrays) -> Fields:
    """Name the centre that "auto" chose for this table."""
    spec = fit["spec"]
    if spec["class"] != "league_model" or spec["fields"]["centre"] != "auto":
        return fit
    centre, within = automatic_centre(unpack(fit["data"]["fields"]["size"], pools))
    ends = within and {"type": "tuple", "items": list(within)}
    return {**fit, "spec": {**spec, "fields": {**spec["fields"], "centre": centre, "within": ends}}}


# For each version, and each stored class that changed after it: its fields in the next version.
# A step spells out what the old release did, so that a later default never changes an old fit.
STEPS: dict[int, dict[str, Callable[[Fields, Arrays], Fields]]] = {
    1: {
        "panel_model": _panel_model_1,
        "league_model": _league_model_1,
        "sites_model": _sites_model_1,
        "saved_fit": _league_centre_1,
    },
}


def migrated(packed: Any, version: int, pools: Arrays) -> Any:
    """The packed state of a file of this version, as the current release would have written it."""
    if isinstance(packed, list):
        return [migrated(item, version, pools) for item in packed]
    if not isinstance(packed, dict):
        return packed
    own = {key: migrated(item, version, pools) for key, item in packed.items()}
    if own.get("type") == "object":
        for since, changes in STEPS.items():
            if since >= version and own["class"] in changes:
                own["fields"] = changes[own["class"]](own["fields"], pools)
    return own
