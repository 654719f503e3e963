import csv
from pathlib import Path

import pytest
from helpers import write
from hypothesis import given
from hypothesis import strategies as st

from gazeline import GazelineError
from gazeline.core.tables import Table, as_text


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("a;x\n1;1,234\n2;0,5\n", [1.234, 0.5]),
        ("a;x\n1;1.234\n2;0,5\n", [1234, 0.5]),
        ("a;x\n1;1.234,5\n", [1234.5]),
        ('a,x\n1,"1,234.5"\n2,1.234\n', [1234.5, 1.234]),
        ("sep=;\na;X \n1;1 234\n2;\N{MINUS SIGN}3\n3;1,5E-1\n", [1234, -3, 0.15]),
        ("a,x\n1,NA\n2\na,x\n3,4,,\n", [None, None, 4]),
    ],
)
def test_numbers_as_people_write_them(text, values):
    assert [row.optional("x") for row in Table(write("t.csv", text), ["a", "x"])] == values


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a;x\n1;1,234\n", "line 2: x is 1,234, which may mean"),
        (b'a,x\n1,"1,234"\n', "line 2: x is 1,234, which may mean"),
        (b"a,x\n1,inf\n", "not a number"),
        (b"a,x,X\n", "two columns named x"),
        ("a,x\n1,2\n".encode("utf-16"), "UTF-8"),
    ],
)
def test_what_is_unclear_is_named(content, message):
    Path("t.csv").write_bytes(content)
    with pytest.raises(GazelineError, match=message):
        [row.optional("x") for row in Table(Path("t.csv"), ["a", "x"])]


@given(st.text("=+-@'a,\"é1", min_size=1))
def test_text_stays_text_and_comes_back(text):
    with Path("t.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["name"], [as_text(text)]])
    assert as_text(text)[0] not in "=+-@"
    assert [row.text("name") for row in Table(Path("t.csv"), ["name"])] == [text]
