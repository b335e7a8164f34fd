"""The explanations that a report carries for the rows of its table, and for those with none."""

import gzip
import json
from base64 import b64encode

from ermodel.results.explanations.explained import Explained
from ermodel.views.pages.templating import macro


def packed(result: Explained) -> str:
    """Their markup, compressed. They differ in little but figures, so little is left of it."""
    told = macro("explanation.html", "told")
    each = [told(own, 3) for own in result.explanations()]
    return b64encode(gzip.compress(json.dumps(each).encode(), 6, mtime=0)).decode()
