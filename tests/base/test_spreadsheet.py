import csv
import io
from datetime import UTC, datetime

import pytest
from pydantic import BaseModel

from linklet.base.spreadsheet import models_csv


class Row(BaseModel):
    value: object


def cells(*values):
    text = "".join(models_csv(Row, (Row(value=value) for value in values)))
    header, *rows = csv.reader(io.StringIO(text, newline=""))
    assert header == ["value"]
    return [cell for [cell] in rows]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@A1", "\t1", "\r1", "\n1", " =1", "＝1+1"])
def test_a_cell_that_a_spreadsheet_would_run_stays_text(text):
    assert cells(text, [text, "b"]) == [f"'{text}", f"'{text}, b"]


@pytest.mark.parametrize("text", ["a=b", 'a,"=1"', "a\r\n=1", "지도"])
def test_other_text_is_one_cell_as_written(text):
    assert cells(text) == [text]


def test_numbers_times_and_flags_are_plain():
    values = (-1, True, None, datetime(2026, 3, 1, tzinfo=UTC))
    assert cells(*values) == ["-1", "true", "", "2026-03-01T00:00:00+00:00"]


@pytest.mark.parametrize("size", [0, 1000, 2001])
def test_a_table_of_any_length_is_whole(size):
    assert cells(*range(size)) == [str(n) for n in range(size)]
