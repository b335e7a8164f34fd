import io
import subprocess
import sys

import openpyxl
import pandas as pd
import pytest

from ermodel.reading import read_league, read_survey, read_votes


def each_line(text, change):
    return "".join(change(line) + "\n" for line in text.splitlines())


SAME_TABLE = {
    "semicolons": lambda t: t.replace(",", ";"),
    "tabs": lambda t: t.replace(",", "\t"),
    "decimal commas": lambda t: t.replace(",", ";").replace(".", ","),
    "quoted decimal commas": lambda t: each_line(
        t, lambda line: ",".join(f'"{cell.replace(".", ",")}"' for cell in line.split(","))
    ),
    "BOM": lambda t: t.encode("utf-8-sig"),
    "Windows-1252": lambda t: t.encode("cp1252"),
    "UTF-16": lambda t: t.replace(",", "\t").encode("utf-16"),
    "CRLF": lambda t: t.replace("\n", "\r\n"),
    "CR": lambda t: t.replace("\n", "\r"),
    "no last line end": str.rstrip,
    "titles": lambda t: "\nSpring call, final; do not share\nPanel,Biology\n\n" + t,
    "separator line": lambda t: "sep=;\n" + t.replace(",", ";"),
    "empty rows": lambda t: t.replace("\n", "\n\n  \n,,\n", 3),
    "empty columns": lambda t: each_line(t, lambda line: f",{line.replace(',', ',,', 1)},"),
    "stray spaces": lambda t: t.replace(",", " ,  ").replace("\n", "\xa0\n"),
    "header case": lambda t: t.split("\n", 1)[0].upper() + "\n" + t.split("\n", 1)[1],
    "header repeated": lambda t: t + t.splitlines()[0] + "\n",
    "rows reversed": lambda t: "\n".join([t.splitlines()[0], *t.splitlines()[:0:-1]]),
    "columns reversed": lambda t: each_line(t, lambda line: ",".join(line.split(",")[::-1])),
    "accents decomposed": lambda t: t.replace("ü", "u\u0308", 1),
}
LEAGUE = "unit,estimate,se\nZürich,1.25,0.5\nBern,-2.5,0.75\nGenève,3,1.5\n"
SURVEY = "site,count,effort\nTümpel,4,1.5\nTümpel,0,2\nBog,11,2.25\n"


@pytest.fixture(params=["votes", "league", "survey"])
def kind(request, long_votes):
    return {
        "votes": (long_votes, lambda source: read_votes(source, best="high")),
        "league": (LEAGUE, lambda source: read_league(source, best="low")),
        "survey": (SURVEY, read_survey),
    }[request.param]


@pytest.mark.parametrize("change", SAME_TABLE)
def test_text_as_people_save_it_gives_the_clean_result(kind, change, write):
    text, read = kind
    clean = read(pd.read_csv(io.StringIO(text)))
    assert read(write(SAME_TABLE[change](text))).sha256() == clean.sha256()


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_a_workbook_with_titles_and_a_notes_sheet_gives_the_clean_result(
    kind, suffix, write, workbook
):
    text, read = kind
    sheets = {"Notes": "Read me first", "Data": "\nA title\n\n" + each_line(text, ",{}".format)}
    table = read(workbook(sheets, f"book.{suffix}"))
    assert table.sha256() == read(write(text)).sha256()
    assert "'Notes'" in table.account.left_out[0]


@pytest.mark.parametrize("label", ["ÄÖÜ", "é", "Иван", "北京", "Œuvre’s – €", "Ñ°±²", "😀"])
@pytest.mark.parametrize("visits", [1, 2, 400])
def test_unusual_labels_survive_unicode(label, visits, write):
    text = "site,count\n" + f"{label},1\n" * visits + "b,2\n"
    for encoding in ["utf-8", "utf-8-sig", "utf-16"]:
        assert label in read_survey(write(text, encoding=encoding)).units.names, encoding


@pytest.mark.parametrize(
    ("encoding", "labels"),
    [
        ("cp1252", "Århus Peña São_Paulo Mary’s"),
        ("cp1250", "Dvořák Černý Šťastný Novák"),
        ("cp1250", "Łódź Kraków Gdańsk Wrocław"),
        ("cp1251", "Иванов Петрова Сидоров"),
        ("cp932", "東京病院 大阪病院 さくらクリニック"),
        ("gbk", "北京医院 上海医院 广州医院"),
        ("cp950", "臺北醫院 高雄醫院 臺中醫院"),
        ("cp949", "서울병원 부산병원 대구병원"),
    ],
)
def test_labels_survive_the_code_pages_that_excel_writes(encoding, labels, write):
    text = "site,count\r\n" + "".join(f"{label},5\r\n" for label in labels.split())
    survey = read_survey(write(text, encoding=encoding))
    assert set(survey.units.names) == set(labels.split())
    assert "--encoding" in survey.account.notes[0]


def test_an_encoding_can_be_named(write, read_twice, refused):
    path = write("site,count\nGenève,1\nb,2\n", encoding="mac_roman")
    survey = read_twice(read_survey, path, encoding="mac_roman")
    assert (survey.units.names, survey.account.notes) == (["Genève", "b"], ())
    for wrong in ("utf-8", "no such"):
        refused([wrong, "--encoding"], read_survey, path, encoding=wrong)


def test_a_comment_of_two_lines_is_one_cell_but_ditto_marks_swallow_no_vote(write, refused):
    table = "proposal,assessor,grade,comment\na,x,2,{}\nb,x,3,{}\nc,x,4,ok\n"
    comment = '"Good idea, well argued.\nThe budget, as given, is high."'
    assert len(read_votes(write(table.format(comment, "ok")), best="high").grade) == 3
    refused("row 2: a quotation mark", read_votes, write(table.format('"', '"')), best="high")


def test_quotation_marks_inside_cells_are_text(write):
    for cell in ('"12"" pipe"', '12" pipe'):
        survey = read_survey(write(f'site,count\n{cell},1\n"a,b,\nc",2\n'))
        assert survey.units.names == ['12" pipe', "a,b,\nc"]


def test_values_in_a_column_with_no_name_are_pointed_out(write):
    survey = read_survey(write("site,count,\na,4,5\nb,3,\n"))
    assert survey.account.notes == ("table.csv: column 3 has values but no name.",)


@pytest.mark.parametrize("letter", "aé")
def test_labels_of_any_length_are_told_apart_by_their_last_character(letter, write):
    for length in (3, 7, 8, 15, 16, 30, 31, 32, 300):
        labels = [letter * length + end for end in ("", "x", "y")]
        table = "site,count\n" + "".join(f"{label},1\n" for label in labels)
        assert read_survey(write(table)).units.names == labels


def test_rows_are_numbered_as_in_the_spreadsheet(write, workbook, refused):
    text = 'Title\n\nsite,count,note\na,1,"two\nlines"\n\nb,many,\n'
    refused("table.csv, row 6, column 'count': 'many'", read_survey, write(text))
    refused("book.xlsx, sheet 'May', row 6, column 'count'", read_survey, workbook({"May": text}))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "is empty"),
        (b"\n , ,\n", "is empty"),
        (b"site,count\n", "no rows"),
        (b"%PDF-1.7\n1 0 obj", "a PDF"),
        (b"<!DOCTYPE html><table>", "web page"),
        (bytes(range(256)), "neither a workbook nor text"),
        (b"site,count\na\0,4\nb,3\n", "line 2 holds a NUL"),
        (b"PK\x03\x04 cut short", "cannot be read as a workbook"),
        (b"\xd0\xcf\x11\xe0 cut short", "cannot be read as a workbook"),
        (b"site,count\na,4,5\nb,3\n", "row 2 has 3 cells"),
        (b"site,effort,count\na,4,5\nb,3\n", "row 3 has 2 cells"),
        (b'site,count\na,4\n"b,3\nc,1\n', "line 3: a quotation mark"),
        (b'site,count\na,4\n"b,3\nc,1\nd",2\n', "row 3: a quotation mark"),
        (b"site,count,count\na,4,1\nb,3,2\n", "two columns named 'count'"),
    ],
)
def test_what_is_not_a_table_is_refused_with_the_cause(content, words, write, refused):
    refused(["table.csv", words], read_survey, write(content))


def test_a_source_that_cannot_be_opened_is_refused(tmp_path, refused):
    refused(["absent.csv", "No such file"], read_survey, tmp_path / "absent.csv")
    refused("Cannot read", read_survey, tmp_path)
    refused("path or a pandas DataFrame", read_survey, [1, 2])


def test_a_missing_column_is_refused_with_the_columns_and_the_nearest(write, long_votes, refused):
    words = ["'proposal', 'assessor', 'grade'", "nearest is 'grade'", "grade (--grade)"]
    refused(words, read_votes, write(long_votes), grade="grde", best="high")


def test_a_spreadsheet_error_does_not_pass_for_a_blank(workbook, refused):
    refused(["row 3", "#DIV/0!"], read_survey, workbook({"S": "site,count\na,1\nb,#DIV/0!\nc,2"}))


def test_sheets_that_could_each_be_meant_need_choosing(workbook, write, refused):
    book = workbook({"2023": "site,count\na,1\nb,2", "2024": "site,count\na,3\nb,4"})
    refused(["'2023', '2024'", "--sheet"], read_survey, book)
    refused(["no sheet '2025'", "'2023'"], read_survey, book, sheet=2025)
    refused("not a workbook", read_survey, write(SURVEY), sheet="2024")
    assert read_survey(book, sheet=2024).count.tolist() == [3, 4]


def test_a_hidden_sheet_is_named_and_not_read(workbook, long_votes):
    path = workbook({"Votes": long_votes, "Draft": long_votes})
    book = openpyxl.load_workbook(path)
    book["Draft"].sheet_state = "hidden"
    book.save(path)
    votes = read_votes(path, best="high")
    assert len(votes.grade) == 8
    assert "Hidden sheets: 'Draft'" in votes.account.left_out[0]


def test_importing_loads_no_file_or_model_library():
    heavy = "{'python_calamine', 'chardet', 'scipy', 'xarray', 'pymc'}"
    code = f"import sys, ermodel.reading; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
