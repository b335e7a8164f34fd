import pandas as pd
import pytest

from ermodel.reading import read_votes

VOTERS = [f"voter{j}" for j in range(1, 6)]


@pytest.fixture
def wide():
    grades = [[1 + (i * j + i // 2) % 6 for j in range(5)] for i in range(1, 9)]
    table = pd.DataFrame(grades, columns=VOTERS, dtype=float)
    table.iloc[0, 1] = None
    return table.assign(proposal=[f"P{i}" for i in range(8)])


def read(source, **options):
    return read_votes(source, best="high", **options)


def melted(wide):
    return wide.melt("proposal", var_name="assessor", value_name="grade").dropna()


def named(wide):
    return wide.rename(columns=dict(zip(VOTERS, ["Ann", "Bo", "Cy", "Di", "Ed"], strict=True)))


@pytest.mark.parametrize("columns", [None, "voter*", "VOTER?", "*", VOTERS, ",".join(VOTERS)])
def test_a_wide_sheet_gives_the_long_table(wide, columns):
    assert read(wide, assessor_columns=columns).sha256() == read(melted(wide)).sha256()


@pytest.mark.parametrize("columns", [None, "*"])
@pytest.mark.parametrize("extra", ["Fund", "Mean", "Total", "voter_avg", "MeanScore"])
def test_a_summary_column_is_left_out_with_a_note(wide, columns, extra):
    votes = read(wide.assign(**{extra: 1}), assessor_columns=columns)
    assert votes.assessors == tuple(VOTERS)
    assert f"'{extra}'" in votes.account.left_out[0]


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        (lambda grades: grades.mean(axis=1).round(1), "the mean of the others"),
        (lambda grades: grades.sum(axis=1), "the sum of the others"),
        (lambda grades: [0, 1] * 4, "only 0 and 1"),
    ],
)
def test_a_summary_column_under_any_name_is_questioned(wide, values, reason, refused):
    table = named(wide).assign(Zed=values(wide[VOTERS]))
    refused(["'Zed'", reason, "--assessor-columns"], read, table, assessor_columns="*")
    assert len(read(table, assessor_columns="*", drop="Zed").assessors) == 5


def test_an_assessor_called_max_is_not_left_out_as_a_summary(wide, refused):
    table = named(wide).rename(columns={"Ann": "Max", "Bo": "Min Li"})
    refused("'Max' could be a person", read, table, assessor_columns="*")
    assert len(read(table, assessor_columns="*,Max").assessors) == 5


def test_a_column_named_in_full_is_an_assessor(wide):
    assert "Sum" in read(wide.assign(Sum=3), assessor_columns=["voter*", "Sum"]).assessors


def test_columns_named_for_people_are_not_guessed(wide, refused):
    refused("--assessor-columns", read, named(wide))
    refused(["'Chair'", "--assessor-columns"], read, wide.assign(Chair=4))


def test_a_pattern_that_matches_nothing_is_refused(wide, refused):
    refused(["'judge*'", "'voter1'"], read, wide, assessor_columns="judge*")


def test_a_few_numbered_slots_need_an_answer(wide, refused):
    slots = wide[["proposal", *VOTERS[2:]]].set_axis(
        ["proposal", "Reviewer 1", "Reviewer 2", "Reviewer 3"], axis=1
    )
    refused(["'Reviewer 1'", "--assessor-labels"], read, slots)
    assert len(read(slots, assessor_labels="shared").assessors) == 3
    assert read(slots, assessor_labels="per-proposal").assessors[3] == "P1/Reviewer 1"


def test_a_row_of_sums_under_wide_grades_is_questioned(wide, refused):
    sums = wide[VOTERS].sum().to_frame().T.assign(proposal="Panel")
    refused(["'Panel' is the sum", "--drop"], read, pd.concat([wide, sums]))


def test_a_sheet_for_each_panel_gives_the_long_table(wide, workbook):
    other = named(wide).rename(columns={"proposal": "Application"})
    sheets = {"bio": wide, "art": other, "Amounts": pd.DataFrame({"proposal": ["P1"], "cost": 1})}
    book = workbook({name: sheet.to_csv(index=False) for name, sheet in sheets.items()})
    votes = read(book, assessor_columns="*", sheet=["bio", "art"])
    long = pd.concat([melted(wide).assign(panel="bio"), melted(named(wide)).assign(panel="art")])
    assert votes.sha256() == read(long).sha256()
    assert votes.units.labels.iloc[8].to_dict() == {"proposal": "P0", "panel": "bio"}
    assert votes.account.left_out == ("No vote in 2 cells: 2 blank.",)


def test_a_sheet_of_amounts_is_no_panel_under_a_wildcard(wide, workbook, refused):
    amounts = wide[["proposal"]].assign(Title="On moss", Requested=250_000)
    sheets = {"Votes": named(wide).to_csv(index=False), "Amounts": amounts.to_csv(index=False)}
    book = workbook(sheets)
    for info in (None, f"{book}:Amounts"):
        votes = read(book, assessor_columns="*", info=info)
        assert votes.sha256() == read(melted(named(wide))).sha256()

    # Years from 1 to 4 look like grades.
    workbook(sheets | {"Amounts": amounts.assign(Years=[1, 2, 3, 4] * 2).to_csv(index=False)})
    options = {"assessor_columns": "*", "info": f"{book}:Amounts"}
    refused(["sheet 'Amounts'", "--sheet"], read, book, **options)
    assert read(book, sheet="Votes", **options).sha256() == votes.sha256()


@pytest.mark.parametrize("values", [[f"Dr {letter}" for letter in "STUVWXYZ"], range(1000, 1008)])
def test_a_column_of_names_or_amounts_under_a_wildcard_is_questioned(wide, values, refused):
    table = named(wide).assign(Leader=values)
    refused(["column 'Leader'", "--drop"], read, table, assessor_columns="*")
    assert len(read(table, assessor_columns="*", drop="Leader").assessors) == 5


def test_long_sheets_are_panels_and_a_refusal_names_the_sheet(long_votes, workbook, refused):
    sheets = {
        "a": long_votes,
        "b": long_votes.replace("grade", "Score"),
        "Costs": "proposal,cost\nP1,5",
    }
    assert read(workbook(sheets), separate_panels=True).panels == ("a", "b")
    sheets["b"] = long_votes.replace("3.5", "3?")
    refused("book.xlsx, sheet 'b', row 7, column 'grade'", read, workbook(sheets))


def test_a_panel_with_a_slip_in_its_header_is_not_skipped(wide, long_votes, workbook, refused):
    for text in (long_votes, wide.to_csv(index=False)):
        book = workbook({"a": text, "b": text.replace("proposal", "propsal")})
        refused(["sheet 'b'", "nearest is 'propsal'", "--sheet"], read, book)


def test_a_sheet_for_each_assessor_is_not_taken_for_panels(workbook, refused):
    sheets = {who: f"proposal,assessor,grade\nP1,{who},3\nP2,{who},4" for who in ("Ann", "Bo")}
    refused("a sheet for each assessor", read, workbook(sheets))


@pytest.mark.parametrize("summary", ["mean", "std"])
def test_a_row_of_summaries_is_refused_under_any_label(wide, summary):
    row = wide[VOTERS].agg([summary]).round(2).assign(proposal="Ø")
    table = pd.concat([wide, row], ignore_index=True)
    with pytest.raises(ValueError, match="'Ø' has finer grades than the other rows"):
        read(table, scale="0-6")
    assert read(table, drop="Ø").sha256() == read(wide).sha256()
    assert len(read(table, scale="0-6", keep="Ø").units) == 9


def test_fine_grades_throughout_are_no_summaries(wide):
    wide[VOTERS] = wide[VOTERS] * 0.8 + 0.3
    assert len(read(wide).units) == 8


def test_columns_of_positions_and_of_counts_are_not_assessors(wide):
    table = named(wide).assign(**{"Position": range(1, 9), "No. of reviews": 5})
    assert read(table, assessor_columns="*").assessors == ("Ann", "Bo", "Cy", "Di", "Ed")


def test_a_copied_sheet_is_no_second_panel(wide, tmp_path):
    with pd.ExcelWriter(path := tmp_path / "votes.xlsx") as book:
        for name in ("Votes", "Votes (2)"):
            wide.to_excel(book, sheet_name=name, index=False)
    with pytest.raises(ValueError, match="copies of each other"):
        read(path, assessor_labels="shared")
    assert read(path, sheet="Votes").sha256() == read(wide).sha256()


def test_nines_beyond_a_gap_get_a_note(wide):
    wide.loc[:3, ["voter3", "voter4"]] = 9
    assert any("9 was read as a grade" in line for line in read(wide).account.lines())
