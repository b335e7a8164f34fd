import pytest

from ermodel.reading import read_league, read_survey


@pytest.fixture
def survey(write):
    def read(counts, efforts, separator=","):
        rows = [("site", "count", "effort"), *zip("abc", counts, efforts, strict=False)]
        return read_survey(write("\n".join(separator.join(f'"{c}"' for c in row) for row in rows)))

    return read


@pytest.mark.parametrize(
    "efforts",
    [
        ("1,234.5", "2,000"),
        ("1.234,5", "2.000"),
        ("1'234.5", "2’000"),
        ("1\xa0234,5", "2\u202f000"),
        ("1.2345e3", "+2E3"),
        ("1234.50", "\uff12\uff10\uff10\uff10"),
    ],
)
@pytest.mark.parametrize("separator", ",;")
def test_grouped_and_typeset_numbers_are_read(survey, efforts, separator):
    assert survey("12", efforts, separator).effort.tolist() == [1234.5, 2000]


def test_a_comma_in_a_count_parts_thousands(survey):
    assert survey(["1,200", "30"], "11").count.tolist() == [1200, 30]


def test_three_decimals_are_decimals_in_a_comma_separated_file(survey):
    assert survey("12", ["1.125", "2.375"]).effort.tolist() == [1.125, 2.375]


def test_another_column_can_settle_the_decimal_mark(survey):
    assert survey(["1.200", "30"], ["2,5", "1"], ";").count.tolist() == [1200, 30]


@pytest.mark.parametrize(
    ("efforts", "separator"),
    [(("1.125", "2"), ";"), (("1,125", "2"), ";"), (("1,125", "2"), ","), (("1.200", "950"), ",")],
)
def test_a_number_with_two_readings_is_refused(survey, efforts, separator, refused):
    refused(["row 2", efforts[0], "thousands"], survey, "12", efforts, separator)


def test_mixed_decimal_marks_are_refused(survey, refused):
    refused(["row 3", "'2,5'", "decimal mark"], survey, "12", ["1.5", "2,5"])


def test_a_typed_comma_does_not_turn_stored_decimals_into_thousands(workbook, refused):
    book = workbook({"S": 'site,count,effort\na,1,1.125\nb,2,"2,5"'})
    refused(["row 3", "'2,5'"], read_survey, book)


@pytest.mark.parametrize(
    "text", ["inf", "1e999", "1_0", "12²", "<5", "ca. 4", "1.2.3", "4 5", "5%"]
)
def test_what_is_not_a_finite_number_is_refused(survey, text, refused):
    refused(["row 3", "column 'effort'", text], survey, "12", ["1", text])


def test_percent_signs_are_read_when_the_whole_column_has_them(write, refused):
    table = "unit,estimate,se\na,12.5%,1%\nb,−3 %,2%\n"
    assert read_league(write(table), best="low").observed.tolist() == [12.5, -3]
    refused(["row 4", "% sign"], read_league, write(table + "c,0.1,1%"), best="low")
