"""Which columns label the samples, which are nodes, and which way the table lies."""

import numpy as np
import pandas as pd
import pytest

from tests.reading.examples import PLAIN, SAMPLES, assert_truth, follow


@pytest.mark.parametrize("by_ticker", [False, True])
def test_yfinance_with_two_tickers_gives_their_closes(read, by_ticker):
    heads = ["Price,Close,Close,Volume,Volume\n", "Ticker,X,Y,X,Y\n"][:: -1 if by_ticker else 1]
    text = "".join(heads) + "Date,,,,\n2024-01-02,1.5,2.5,30,40\n2024-01-03,1.6,2.6,31,41\n"
    table = read(text)
    assert table.to_dict("list") == {"X": [1.5, 1.6], "Y": [2.5, 2.6]}
    assert "Read the 'Close' column of each ticker." in table.attrs["notes"]
    assert read(text, columns=["Volume"]).to_dict("list") == {"X": [30, 31], "Y": [40, 41]}


def test_sample_labels_are_not_nodes(read):
    assert read("Year,A\n2001,5\n1999,6\n")["A"].to_dict() == {1999: 6, 2001: 5}
    assert list(read("Year,A\n2001,5\n1999,6\n").index) == [1999, 2001]
    assert read("Who,A\nAnn,5\nMax,6\n")["A"].to_dict() == {"Ann": 5, "Max": 6}
    assert read("Year,Month,A\n2020,1,5\n2020,2,6\n").to_dict("list") == {"A": [5, 6]}
    ticks = "t,A\n" + "".join(f"{n / 10},{n * n}\n" for n in range(12))
    assert list(read(ticks).columns) == ["A"]
    assert list(read(ticks, index=False).columns) == ["t", "A"]
    assert list(read("A,run\n5,3\n6,8\n", index="run").index) == [3, 8]


@pytest.mark.parametrize(
    ("name", "values", "is_node"),
    [
        ("Index", [4700.5, 4688.25, 4712.75], True),
        ("ID", [0.2, -0.1, 0.4], True),
        ("T", [21, 19, 20], True),
        ("Subject 1", [3, 1, 2], True),
        ("Subject ID", [3, 1, 2], False),
        ("store_id", [3, 1, 2], False),
        ("StoreID", [3, 1, 2], False),
        ("Madrid", [3, 1, 2], True),
        ("Boise ID", [3.5, 1.5, 2.5], True),
        ("Unnamed: 0", [0, 2, 7], False),
        ("Time (s)", [0.1, 0.21, 0.29], False),
        ("depth", np.arange(10) / 2, False),
    ],
)
def test_a_first_column_is_a_node_or_is_noted(read, name, values, is_node):
    table = read(pd.DataFrame({name: values, "B": 7}).to_csv(index=False))
    assert (name in table) == is_node
    assert (f"Column {name!r}" in "".join(table.attrs["notes"])) != is_node


@pytest.mark.parametrize("position", [0, 3])
@pytest.mark.parametrize("step", [1, -1])
def test_a_column_in_order_may_be_labels_or_a_node(read, position, step):
    samples, ticks = SAMPLES.copy(), (1_700_000_000 + np.arange(40) ** 2)[::step]
    samples.insert(position, "epoch", ticks)
    text = samples.to_csv(index=False)
    with pytest.raises(ValueError, match="'epoch' runs in order.*index='epoch'.*index=False"):
        read(text)
    assert read(text, index="epoch")["A"].to_dict() == dict(zip(ticks, SAMPLES["A"], strict=True))
    np.testing.assert_array_equal(read(text, index=False), samples)
    np.testing.assert_array_equal(read(text, drop=["epoch"]), SAMPLES)
    dated = read(samples.set_axis(pd.date_range("2024", periods=40)).to_csv())
    np.testing.assert_array_equal(dated, samples)
    assert "'epoch' runs in order" in dated.attrs["notes"][0]


def test_running_totals_are_all_nodes(read):
    table = read(SAMPLES.cumsum().to_csv(index=False))
    assert (list(table.columns), table.attrs["notes"]) == (["A", "B", "C"], [])


def test_positions_counted_from_zero_are_refused(read):
    with pytest.raises(ValueError, match="header=0.*counting from 1"):
        read(PLAIN, header=0)
    with pytest.raises(ValueError, match="No column is named 0"):
        read(PLAIN, index=0)


def test_choosing_columns_and_marking_gaps(read):
    assert list(read(PLAIN, columns=["C", "A"]).columns) == ["C", "A"]
    assert list(read(PLAIN.replace("1.5", "#REF!"), drop=["A"]).columns) == ["B", "C"]
    assert_truth(read(PLAIN.replace(",,", ",-9999.0,"), missing=[-9999]))
    assert_truth(read(PLAIN.replace(",,", ",-9999.0,"), missing=["-9999"]))
    with pytest.raises(ValueError, match="No column is named 'D'"):
        read(PLAIN, drop=["D"])


@pytest.mark.parametrize("position", [0, 2, 3])
@pytest.mark.parametrize("ids", [range(1, 41), range(10_000, 99_999)])
@pytest.mark.parametrize("decimals", [0, 2])
def test_shuffled_ids_under_any_name(read, position, ids, decimals):
    samples = SAMPLES.round(decimals)
    samples.insert(position, "SEQN", np.random.default_rng(0).choice(ids, 40, replace=False))
    np.testing.assert_array_equal(
        follow(read, samples.to_csv(index=False), "index"), SAMPLES.round(decimals)
    )
    named = read(samples.rename("p{}".format).to_csv())
    assert "drop=['SEQN']" in named.attrs["notes"][-1]


def test_ids_that_repeat_are_known_by_name_and_others_by_their_letters(read):
    table = read(SAMPLES.assign(site_id=[3, 1] * 20, Code=[f"P{n}" for n in range(40)]).to_csv())
    assert "not read as nodes: 'Code'" in table.attrs["notes"][0]
    assert "drop=['site_id']" in table.attrs["notes"][-1]


@pytest.mark.parametrize("decimals", [0, 2])
def test_ids_that_repeat_are_noted_under_any_name(read, decimals):
    sites = np.random.default_rng(0).choice([1021, 3055, 4410, 7302], 40)
    table = read(SAMPLES.round(decimals).assign(SITE=sites).to_csv(index=False))
    assert list(table) == ["A", "B", "C", "SITE"]
    assert "drop=['SITE']" in table.attrs["notes"][0]


def test_a_large_count_that_moves_with_the_others_is_a_node(read):
    table = read(SAMPLES.assign(D=(1e5 * SAMPLES["A"]).round() + np.arange(40)).to_csv(index=False))
    assert (list(table), table.attrs["notes"]) == ([*"ABCD"], [])


def test_roll_calls_share_their_dates(read):
    table = read(
        "roll,date,A,B,C\n1-1,2005-01-06,1,,-1\n1-2,2005-01-26,1,1,1\n1-3,2005-01-26,-1,1,1"
    )
    assert table["A"].to_dict() == {"1-1": 1, "1-2": 1, "1-3": -1}


MONTHS = pd.date_range("2020", periods=40, freq="MS")


@pytest.mark.parametrize(
    "labels",
    [
        pd.Index(MONTHS, name="Month"),
        pd.Index(range(1980, 2020), name="Year"),
        pd.Index([f"p{n}" for n in range(40)], name="Subject"),
        pd.MultiIndex.from_arrays([MONTHS.year, MONTHS.month], names=["Year", "Month"]),
    ],
)
@pytest.mark.parametrize("nodes", [[*"ABC"], ["NA", "EU", "AS"], [7, 8, 9]])
@pytest.mark.parametrize("node_first", [False, True])
def test_a_long_file_shows_its_option(read, labels, nodes, node_first):
    wide = pd.DataFrame(SAMPLES.to_numpy(), labels, nodes)
    long = wide.melt(var_name="Place", ignore_index=False).reset_index()
    if node_first:
        long.insert(0, "Place", long.pop("Place"))
    table = follow(read, long.to_csv(index=False), "long")
    np.testing.assert_array_equal(table, SAMPLES)
    assert list(table) == list(map(str, nodes))


def test_a_long_file_has_gaps_and_choices_but_no_doubles(read):
    text = "Day,Node,Value\n2024-01-02,A,1\n2024-01-01,B,2\n2024-01-01,A,-9\n2024-01-01,C,4\n"
    table = read(text, long=("Day", "Node", "Value"), drop=["C"], missing=[-9])
    np.testing.assert_array_equal(table, [[np.nan, 2], [1, np.nan]])
    with pytest.raises(ValueError, match="Line 3, column 'Node': 'B' has more.*line 6"):
        read(text + "2024-01-01,B,5\n", long=("Day", "Node", "Value"))


def test_years_across_the_top(read):
    text = "Country,Code,2021,2020,2019,\nChad,TD,3,2,1,\nPeru,PE,6.5,..,4,\nTotal,,9.5,2,5,\n"
    assert read(text)["Chad"].to_dict() == {2019: 1, 2020: 2, 2021: 3}
    assert list(read(text, index="Code", drop=["TD"])) == ["PE"]
