"""What the names in a sampler's output say: which columns are one variable, and which contrasts."""

import re
from collections import Counter

import numpy as np

from ermodel.arrays import Floats
from ermodel.errors import InputError
from ermodel.text.wording import nearest, quote, quoted

_BRACKETS = re.compile(r"([\w.]+)\[(.+)\]")  # d[1], as PyMC, Stan and JAGS write it
_DOTS = re.compile(r"([^\W\d]\w*)\.(\S+)")  # d.1 in CmdStan's files, d.A.B in gemtc's
_CONTRAST = re.compile(r"[^\W\d]\w*\.(\w+)\.(\w+)")  # the second arm less the first
_SPREAD = re.compile(r"(sd|sigma|tau|var|prec|deviance)(2|[._].+)?")


def choose_variable(variable: str | None, names: list[str]) -> str:
    if variable in names:
        return str(variable)
    if variable is None and len(names) == 1:
        return names[0]
    choices = f"These have one value for each unit: {quoted(names, 30)}."
    raise InputError(
        f"Say with variable which draws to rank{f', not {variable!r}' if variable else ''}. "
        + (
            choices + nearest(str(variable or ""), names)
            if names
            else "None here has a value a unit."
        )
    )


def unit_columns(titles: dict[int, str], variable: str | None) -> list[int]:
    """Of the columns at these positions, those that are to be ranked."""
    indexed, dotted = (
        {at: match for at, title in titles.items() if (match := form.fullmatch(title))}
        for form in (_BRACKETS, _DOTS)
    )
    if variable is None and indexed:
        numbered = all(match[2].replace(",", "").isdigit() for match in indexed.values())
        if len(indexed) < len(titles) and not numbered:
            raise _unclear(titles, "those with brackets")
        variable = choose_variable(None, list(dict.fromkeys(m[1] for m in indexed.values())))
    stems = {at: match[1] for at, match in (dotted | indexed).items()}
    if variable is not None:
        chosen = choose_variable(variable, list(dict.fromkeys(stems.values())))
        return [at for at in titles if stems.get(at) == chosen]
    if groups := [stem for stem, n in Counter(stems.values()).items() if 1 < n < len(titles)]:
        raise _unclear(titles, f"those of one variable, such as {quote(groups[0])}")
    if spreads := [title for title in titles.values() if _SPREAD.fullmatch(title)]:
        raise _unclear(
            titles, f"some of them, since {quote(spreads[0])} is a usual name of a parameter"
        )
    return list(titles)


def _unclear(titles: dict[int, str], some: str) -> InputError:
    return InputError(
        f"The columns {quoted(list(titles.values()))} could all be units, or only {some}. Say "
        "with variable which to rank, or give an array and labels to rank just what it holds."
    )


def contrasts(names: list[str]) -> list[tuple[str, str]]:
    """The two arms in each name, such as d.A.B; nothing unless all the names are of that form."""
    matches = [match for name in names if (match := _CONTRAST.fullmatch(name))]
    return [(match[1], match[2]) for match in matches] if len(matches) == len(names) else []


def unreferenced_note(names: list[str]) -> tuple[str, ...]:
    """For contrasts that come without `reference`. Chained ones cannot be ranked as they are."""
    pairs = contrasts(names)
    if all(arm.isdigit() for pair in pairs for arm in pair):  # none, or a matrix
        return ()
    bases = {base for base, _ in pairs}
    if bases & {arm for _, arm in pairs}:
        raise InputError(
            f"{quoted(names)} look like contrasts with different arms, which cannot be compared "
            "as they are. Name one arm as reference."
        )
    note = (
        f"If these are contrasts with {quoted(list(bases))}, give that as reference to rank it too."
    )
    return (note,) if len(bases) == 1 else ()


def with_reference(values: Floats, names: list[str], reference: str) -> tuple[Floats, list[str]]:
    """Each arm's difference from the reference, which comes first and is 0 in every draw."""
    arms: dict[str, Floats] = {reference: np.zeros(values.shape[:-1])}
    columns = list(np.moveaxis(values, -1, 0))
    if pairs := contrasts(names):
        _follow(dict(zip(pairs, columns, strict=True)), arms)
    elif reference in names and columns[names.index(reference)].any():
        raise InputError(
            f"The reference {quote(reference)} is already a unit, and its draws are not all 0. "
            "Leave out reference: it is for contrasts with an arm that has no draws of its own."
        )
    else:
        arms |= zip(names, columns, strict=True)
    return np.stack(list(arms.values()), axis=-1), list(arms)


def _follow(differences: dict[tuple[str, str], Floats], arms: dict[str, Floats]) -> None:
    """Add to `arms` each one that the contrasts link to them."""
    (reference,), every = arms, list(dict.fromkeys(arm for pair in differences for arm in pair))
    if reference not in every:
        raise InputError(
            f"The reference {quote(reference)} is in none of the contrasts, whose arms are "
            f"{quoted(every)}.{nearest(reference, every)}"
        )
    for _ in every:
        for (base, arm), difference in differences.items():
            if base in arms and arm not in arms:
                arms[arm] = arms[base] + difference
            elif arm in arms and base not in arms:
                arms[base] = arms[arm] - difference
    if apart := [arm for arm in every if arm not in arms]:
        raise InputError(f"No contrast links {quoted(apart)} to the reference {quote(reference)}.")
