import csv

import openpyxl
from reporting import AWKWARD

from salengine.report.document import INTERVAL, SHARE, TEXT, Column, P, Table
from salengine.report.exporting import write_part

COLUMNS = [Column("=Name", TEXT), Column("IG"), Column("CI", INTERVAL, 2), Column("Share", SHARE, 0), Column("p", P)]
NAMES = [*AWKWARD, "007", "http://example.org", "{=A1}", "[a]--b", "bell\a"]
ROWS = [[name, -1.23456789, (-2.0, 0.5), 0.256, 0.0002] for name in NAMES] + [["last", None, None, None, None]]
TABLE = Table("my_table", "100% of $5 & more", COLUMNS, ROWS, most=2)


def test_a_report_prints_the_first_rows_and_says_so():
    assert TABLE.shown() == [[name, "−1.235", "−2.00 to 0.50", "26%", "< 0.001"] for name in NAMES[:2]]
    assert TABLE.omission.startswith("The first 2 of 12 rows")


def test_csv_has_every_row_whole_numbers_and_no_formula(tmp_path):
    write_part(TABLE, tmp_path / "t.csv")
    header, *rows = csv.reader((tmp_path / "t.csv").read_text("utf-8-sig").splitlines())
    assert header == ["'=Name", "IG", "CI, low", "CI, high", "Share", "p"]
    assert rows[2] == ["'=SUM(A1)", "-1.23456789", "-2", "0.5", "0.256", "0.0002"]
    assert (rows[4][0], rows[-1]) == (AWKWARD[4], ["last", "", "", "", "", ""])


def test_xlsx_keeps_names_as_text_and_numbers_as_numbers(tmp_path):
    write_part(TABLE, tmp_path / "t.XLSX")
    sheet = openpyxl.load_workbook((tmp_path / "t.XLSX").rename(tmp_path / "u.xlsx")).active
    assert [cell.value for cell in sheet["A"]] == ["=Name", *NAMES[:-1], "bell ", "last"]
    assert {(cell.data_type, cell.hyperlink) for cell in sheet["A"]} == {("s", None)}
    assert [cell.value for cell in sheet[2]][1:] == [-1.23456789, -2, 0.5, 0.256, 0.0002]
    assert [sheet[name].number_format for name in ("B2", "E2")] == ["0.000", "0%"]


def test_latex_escapes_every_special_character(tmp_path):
    write_part(TABLE, tmp_path / "t.tex")
    text = (tmp_path / "t.tex").read_text("utf-8")
    for wanted in (
        r"\caption{100\% of \$5 \& more}\label{tab:my-table}",
        r"\textless{}b\textgreater{}bold\textless{}/b\textgreater{} \& co & $-$1.235 & $-$2.00 to 0.50 & 26\%",
        r"\$x\_1\$ and \$y\textasciicircum{}2\$",
        r"\{nb\} {*}{*}100\%{*}{*} \textbackslash{}n",
        "{[}a{]}-{}-b",
        AWKWARD[4],
        "xeCJK",
    ):
        assert wanted in text


def test_a_long_table_breaks_across_pages_in_latex(tmp_path):
    write_part(Table("long", "", COLUMNS, [ROWS[0]] * 60), tmp_path / "t.tex")
    text = (tmp_path / "t.tex").read_text("utf-8")
    assert (text.count("bold"), text.count("{longtable}"), "xeCJK" in text) == (60, 2, False)
