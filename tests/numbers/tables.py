"""Tables as spreadsheets and pandas write them."""
import numpy as np

from arrays import run, write

NUMBERS = [[1.5, 2.5, 3.5], [4.5, 5.5, 6.5]]
BODY = "1.5,2.5,3.5\n4.5,5.5,6.5\n"


def read(text, *options, columns=3, selection=""):
    """The numbers, or None, and what was said."""
    np.save("identity.npy", np.eye(columns))
    outcome = run("matmul", write("a.csv", text) + selection, "identity.npy", "-o", "c.npy", *options)
    return np.load("c.npy").tolist() if outcome.returncode == 0 else None, outcome.stderr


def test_a_first_row_that_could_be_either_is_an_error():
    for head in "2021,2022,2023", "2023,2022,2021", "0,1,2":
        numbers, said = read(f"{head}\n{BODY}")
        assert numbers is None and "a.csv:1" in said and "--header" in said, said
        assert read(f"{head}\n{BODY}", "--header", "yes") == (NUMBERS, "")
        assert read(f"{head}\n{BODY}", "--header", "no") == ([list(map(float, head.split(","))), *NUMBERS], "")
    assert "--header" in read("2021;2022;2023\n1,5;2;3\n")[1]
    assert read(f"Rainfall\n2021,2022,2023\n{BODY}", "--header", "yes") == (NUMBERS, "")
    assert read(f"a,b,c\n{BODY}", "--header", "yes") == (NUMBERS, "")
    assert read(f"a,b,c\n{BODY}", "--header", "no")[0] is None


def test_a_less_likely_header_is_data_with_a_notice():
    for text in "2021,2022,2023\n10,20,30\n", f"2000,2010,2020\n{BODY}":
        numbers, said = read(text)
        assert numbers[0][0] >= 2000 and "--header" in said, said
    assert "for the header" in read(BODY, "--header", "yes")[1]
    assert read("0,1,2\n3,4,5\n") == ([[0, 1, 2], [3, 4, 5]], "")


def test_a_named_index_is_an_error():
    rows = "3,1.5,2.5,3.5\n7,4.5,5.5,6.5\n"
    for name in "id", "Index", "Unnamed: 0":
        assert "--index" in read(f"{name},a,b,c\n{rows}")[1]
        assert read(f"{name},a,b,c\n{rows}", "--index", "yes") == (NUMBERS, "")
    assert read("id,a,b\n0,2,3\n1,5,6\n", "--index", "no") == ([[0, 2, 3], [1, 5, 6]], "")
    assert read("id,a,b\n9,2,3\n1,5,6\n") == ([[9, 2, 3], [1, 5, 6]], "")
    assert read(f",2021,2022,2023\n{rows}") == (NUMBERS, "")
    assert read(rows, "--index", "yes") == (NUMBERS, "")
    by_country = "country,2021,2022,2023\nPeru,1.5,2.5,3.5\nChad,4.5,5.5,6.5\n"
    assert read(by_country, "--header", "yes", "--index", "yes") == (NUMBERS, "")


def test_no_row_comes_or_goes_in_silence():
    assert "could start a row" in read("name,a,b,c\nGDP,1,2,3\n% growth,4,5,6\n")[1]
    for text, notice in ("0\n1.5\n2.0\n", "--header"), ("a\n1\n\n4\n", "blank line"), ("0\n0.5\n1\n", ""):
        said = run("matmul", write("a.csv", text), write("one.csv", "1\n")).stderr
        assert notice in said and bool(said) == bool(notice), said


def test_a_row_of_totals_is_not_data():
    rows = "shop,a,b,c\nnorth,1.5,2.5,3.5\nsouth,4.5,5.5,6.5\n"
    numbers, said = read(rows + "Total,6,8,10\n")
    assert numbers == NUMBERS and "row of totals" in said
    for ending in "Total,6.1,7.9,10.1", "Total,6,4,5", "Total,6,8,", "Total,6,8,10\n,,,\nSource: a survey,,,\n# end":
        assert read(rows + ending, "--missing", 0)[0] == NUMBERS, ending
    numbers, said = read(rows + "Total,3,4,5\n")
    assert numbers == [*NUMBERS, [3, 4, 5]] and "took this total for data" in said


def test_named_columns_end_where_the_whole_table_does():
    for ending in ",", "Total,6.01\n,", "Total,6.00\nSource: a survey,":
        options = ["--missing", "nan"] if "Source" in ending else []
        table = f"item,a\nx,1.25\ny,3.25\nz,1.5\n{ending}\n"
        assert read(table, *options, columns=1, selection=":a,")[0] == [[1.25], [3.25], [1.5]], ending


def test_ctrl_z_ends_a_table_only_at_the_end_of_the_file():
    table = "a,note\n1,x\n2,y\x1ay\n3,z\n\x1a"
    assert read(table, "--missing", 0, columns=1, selection=":a,")[0] == [[1], [2], [3]]


def test_empty_cells_between_tabs_keep_their_columns():
    assert read("\ta\tb\tc\n0\t1.5\t\t3.5\n1\t4.5\t5.5\t\n", "--missing", 0)[0] == [[1.5, 0, 3.5], [4.5, 5.5, 0]]
    assert read("1.5\t\t3.5\n\t5.5\t6.5\n", "--missing", 0)[0] == [[1.5, 0, 3.5], [0, 5.5, 6.5]]
    assert read(BODY.replace(",", "\t\t")) == (NUMBERS, "")
    assert read(f"Report 2020\n,,\na,b,c\n{BODY}".replace(",", "\t")) == (NUMBERS, "")


def test_no_labelled_row_is_taken_for_a_title():
    generator = np.random.default_rng(5)
    for columns in 1, 2, 3:
        for _ in range(12):
            cells = generator.integers(1, 99, (4, columns)) * (generator.random((4, columns)) > 0.4)
            cells[generator.integers(4)] = 7
            rows = [",".join([f"shop{i}", *(str(cell or "") for cell in row)]) for i, row in enumerate(cells)]
            table = "\n".join(["Sales", ",".join(["shop", *"abc"[:columns]]), *rows])
            assert read(table, "--missing", 0, columns=columns)[0] == cells.tolist(), table
    assert "expected 3 columns" in read("item,a,b\napple,1,2\npear,3,4\nfig,5\n")[1]


def test_a_missing_cell_at_the_start_of_a_row_is_not_a_comment():
    table = "a,b,c\n#N/A,2.5,3.5\n4.5,5.5,6.5\n"
    assert "--missing" in read(table)[1]
    assert read(table, "--missing", 1.5) == (NUMBERS, "")
