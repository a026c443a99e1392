import openpyxl
import pandas as pd
import pytest

from salengine.errors import UserError
from salengine.tables import write_table

TABLE = pd.DataFrame({"=name": ["=1+1", "@home", "-3", None], "count": [1, 2, None, 4], "x": [-0.5, 1e-7, 3, 2 / 3]})


def test_csv_keeps_text_as_text_and_numbers_plain(tmp_path):
    write_table(TABLE, tmp_path / "a.csv")
    expected = b"'=name,count,x\n'=1+1,1,-0.5\n'@home,2,1e-07\n-3,,3\n,4,0.6666666666666666\n"
    assert (tmp_path / "a.csv").read_bytes() == expected


def test_csv_tells_excel_of_letters_beyond_ascii(tmp_path):
    write_table(pd.DataFrame({"image": ["Łódź.png"]}), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_bytes() == b"\xef\xbb\xbfimage\n\xc5\x81\xc3\xb3d\xc5\xba.png\n"


def test_xlsx_has_no_formula(tmp_path):
    write_table(TABLE, tmp_path / "a.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    assert [(cell.value, cell.data_type) for cell in sheet[2]] == [("=1+1", "s"), (1, "n"), (-0.5, "n")]


def test_another_ending_is_refused(tmp_path):
    with pytest.raises(UserError, match=r"\.csv or \.xlsx"):
        write_table(TABLE, tmp_path / "a.sav")
    assert not list(tmp_path.iterdir())
