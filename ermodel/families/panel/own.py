from ermodel.families.own import OwnSpec  # noqa: F401
