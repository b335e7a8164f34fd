"""A funding decision's groups, as people are to read them."""

import pandas as pd


def shown_groups(table: pd.DataFrame) -> "pd.Series[str]":
    """A member of the lottery group whom no draw can pay is only on its reserve list."""
    if "chance" not in table:
        return table["group"]
    return table["group"].mask((table["group"] == "lottery") & (table["chance"] == 0), "reserve")
