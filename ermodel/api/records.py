"""Drawing the lottery of a results folder, and checking the folder."""

import re
from typing import Any

from ermodel.api.saved import ranking_in
from ermodel.audit.folder import Audit, Verification
from ermodel.decisions.lottery import checked_seed
from ermodel.decisions.policy.file import Terms
from ermodel.errors import InputError
from ermodel.reading import Sources
from ermodel.results.decisions.draw import Draw
from ermodel.storage.draws import draw_record
from ermodel.storage.fits import read_fit
from ermodel.storage.folder import FIT
from ermodel.storage.staging import Location, located

SHA256 = re.compile("[0-9a-f]{64}")


def draw(folder: Location, public_seed: str, *, record_hash: str | None = None) -> Draw:
    """Hold the lottery of the decision in a results folder, and add its record to the folder.

    The folder's report then shows the outcome, and the earlier one is kept beside it.
    A folder is drawn once, and the same seed completes a draw that was interrupted. With
    `record_hash`, the decision must be the one that was published.
    """
    path = located(folder)
    audit = Audit(path)
    audit.check_decision(_checked_hash(record_hash))
    if audit.problems:
        raise InputError(f"No draw. {audit.problems[0]} To see all that differs, use verify.")
    drawn = draw_record(audit.record, public_seed)
    ranking = _ranking(audit)
    outcome = Draw(drawn, audit.record, None, None if ranking is None else ranking.data, ranking)
    outcome.write(path)
    return outcome


def verify(
    folder: Location,
    *,
    votes: Sources | None = None,
    info: Any = None,
    record_hash: str | None = None,
    public_seed: str | None = None,
    terms: Location | None = None,
) -> Verification:
    """Check the records in a results folder, and hold its draw again. Nothing is refitted.

    `votes` is the original data, and `info` the table of costs and the like. Only the published
    `record_hash` and the announced `public_seed` expose a folder that was made afresh. `terms`
    is the terms file as it was published, or its hash.
    """
    if info is not None and votes is None:
        raise InputError("info (--info) is read along with votes (--votes). Give both.")
    audit = Audit(located(folder))
    audit.check_decision(_checked_hash(record_hash))
    audit.check_terms(None if terms is None else _hash_of(terms))
    audit.check_copies()
    audit.check_draw(None if public_seed is None else checked_seed(public_seed))
    audit.check_votes(votes, info)
    return audit.result()


def _hash_of(terms: Location) -> str:
    text = str(terms).strip().lower()
    return text if SHA256.fullmatch(text) else Terms.read(terms).sha256


def _checked_hash(given: object) -> str | None:
    text = str(given).strip().lower()
    if given is not None and not SHA256.fullmatch(text):
        raise InputError(f"record_hash (--record-hash) is 64 hexadecimal digits, not {given!r}.")
    return None if given is None else text


def _ranking(audit: Audit) -> Any:
    """The folder's fit, if it is whole and the decision's. A draw never waits for it."""
    try:
        audit.check_fit(saved := read_fit(audit.folder / FIT))
        return None if audit.problems else ranking_in(saved, True, saved.set_aside)
    except InputError:
        return None
