"""What has still to move to `ermodel.reading`."""

from ermodel.tables import options

__all__ = ["options"]
