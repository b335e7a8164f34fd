import io

import numpy as np
import pandas as pd
import pytest

from ermodel.reading import read_survey, read_votes

TEXT = "proposal,assessor,grade\n1,a,4.1\n1,b,\n2,a,2\n2,b,3\n10,a,6\n10,b,5\n"
FORMS = {
    "plain": lambda f: f,
    "object": lambda f: f.astype(object),
    "text": lambda f: f.astype("str"),
    "categorical": lambda f: f.astype("category"),
    "unused categories": lambda f: f.astype({"assessor": pd.CategoricalDtype(["z", "b", "a"])}),
    "nullable": lambda f: f.convert_dtypes(),
    "arrow": lambda f: f.convert_dtypes(dtype_backend="pyarrow"),
    "float32": lambda f: f.astype({"grade": "float32", "proposal": "float32"}),
    "nullable float32": lambda f: f.astype({"grade": "Float32", "proposal": "UInt8"}),
    "sparse": lambda f: f.astype({"grade": pd.SparseDtype(float)}),
    "mixed labels": lambda f: f.assign(proposal=[1, "1", 2.0, "2", np.int8(10), " 10"]),
    "indexed": lambda f: f.set_index(["proposal", "assessor"]),
    "repeated index": lambda f: f.set_axis(list("aabbcc")),
    "other objects": lambda f: f.assign(tags=[[1], {}, None, b"\xff", pd.NaT, 1j]),
    "dates": lambda f: f.assign(on=pd.date_range("2024-01-01", periods=6, tz="UTC")),
}


@pytest.mark.parametrize("form", FORMS)
def test_any_column_type_gives_the_same_votes_and_is_left_as_it_was(form, write):
    if form == "arrow":
        pytest.importorskip("pyarrow")
    frame = FORMS[form](pd.read_csv(io.StringIO(TEXT)))
    before = frame.copy(deep=True)
    votes = read_votes(frame, best="high")
    assert votes.units.names == ["1", "2", "10"]
    assert votes.grade.tolist() == [4.1, 2, 3, 6, 5]
    assert votes.sha256() == read_votes(write(TEXT), best="high").sha256()
    pd.testing.assert_frame_equal(frame, before)


def test_numbers_in_a_frame_are_kept_exactly():
    effort = np.sort(np.random.default_rng(0).lognormal(0, 20, 50))
    frame = pd.DataFrame({"site": range(50), "count": 1, "effort": effort})
    assert read_survey(frame).effort.tolist() == effort.tolist()


def test_columns_may_be_named_by_numbers():
    assert read_survey(pd.DataFrame([["a", 3], ["b", 4]]), site=0, count=1).count.tolist() == [3, 4]


def test_a_refusal_names_the_row_by_its_index(refused):
    frame = pd.DataFrame({"site": ["a", "b"], "count": [1, -1]}, index=[40, 17])
    refused("DataFrame, row 17, column 'count'", read_survey, frame)


def test_true_is_not_a_grade(graded, refused):
    refused("'True' is not a grade", read_votes, graded([1, 2, True, 4, 5, 6]), best="high")
