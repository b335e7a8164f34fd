"""Those whom an earlier decision took out of the running. They stay out until reinstated."""

from dataclasses import dataclass

from ermodel.tables import Units


@dataclass(frozen=True)
class SetAside:
    """Each by its full name, which is the same in a call and in one of its panels."""

    withdrawn: tuple[str, ...] = ()
    prefunded: tuple[str, ...] = ()


def full_names(units: Units) -> list[str]:
    """`panel/label` wherever there are panels."""
    return ["/".join(reversed(label)) for label in zip(*units.words(), strict=True)]
