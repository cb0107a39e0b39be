"""A row that sums up the others is never a sample, and a sample is never taken for one."""

import re

import numpy as np
import pandas as pd
import pytest

from tests.reading.examples import (
    SAMPLES,
)


def test_statistics_and_sources_below_undated_rows(read):
    assert len(read("Who,A\nAnn,5\nBo,6\nMean,5.5\nMedian,5.5\nStd. dev.,0.7\n")) == 2
    assert len(read("A,B,C\n1,2,3\n4,5,6\n7,8,9\n\nSource: us, 2024\n")) == 3


def test_an_unlabelled_total_is_left_out_and_noted(read):
    table = read("A,B\n" + "1,2\n3,1\n" * 3 + "12,9\n")
    assert len(table) == 6
    assert "line 8" in table.attrs["notes"][0]
    assert len(read("A,B\n1,0\n0,1\n" + "0,0\n" * 5 + "1,1\n")) == 8  # rare events, not a total


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize("summaries", [["mean"], ["sum"], ["sum", "mean"], ["mean", "std", "max"]])
def test_summaries_are_known_by_their_values(read, summaries, named):
    samples = SAMPLES.assign(D=SAMPLES["A"].shift(5)).rename("p{}".format)
    below = samples.agg(summaries).round(2).assign(B=np.nan).rename(lambda _: "")
    table = read(pd.concat([samples, below]).to_csv(index=named))
    np.testing.assert_array_equal(table, samples)
    assert re.match("Left out lines? 42", table.attrs["notes"][0])


@pytest.mark.parametrize(
    "samples",
    [
        pd.DataFrame({"A": [1, 3, 2] * 4, "B": [5, 3, 4] * 4}),  # each third row is the mean
        SAMPLES / 100 + 1013,  # every row is within 0.1% of the mean
        SAMPLES.assign(A=1.0, B=2.0),
    ],
)
def test_a_typical_sample_is_not_taken_for_a_mean(read, samples):
    np.testing.assert_array_equal(read(samples.to_csv(index=False)), samples)


STATISTICS = ["count", "sum", "mean", "median", "min", "max", "std", "sem", "var"]


@pytest.mark.parametrize("statistic", STATISTICS)
@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("label", ["run {}".format, lambda n: pd.Timestamp(2024, 1, 1, 0, n)])
def test_any_statistic_in_any_language_at_either_end(read, statistic, step, label):
    summary = SAMPLES.agg([statistic]).round(2).set_axis(["要約"])
    table = read(pd.concat([SAMPLES.rename(label), summary][::step]).to_csv())
    np.testing.assert_array_equal(table, SAMPLES)
    assert f"Left out line {42 if step == 1 else 2}:" in table.attrs["notes"][0]


@pytest.mark.parametrize("step", [1, -1])
def test_what_describe_prints_is_left_out(read, step):
    rows = pd.concat([SAMPLES.rename("run {}".format), SAMPLES.describe()][::step])
    np.testing.assert_allclose(read(rows.to_csv()), SAMPLES)


def test_max_is_a_person_unless_the_values_agree(read):
    answers = pd.DataFrame(np.random.default_rng(0).integers(1, 6, (30, 4))).rename("p{}".format)
    person = read(answers.rename({"p29": "Max"}).to_csv())
    assert (len(person), len(person.attrs["notes"])) == (30, 1)
    assert len(read(pd.concat([answers, answers.agg(["min", "max"])]).to_csv())) == 30


def test_a_label_that_may_be_a_summary_is_noted(read):
    table = read(SAMPLES.rename("p{}".format).rename({"p39": "SD"}).to_csv())
    assert len(table) == 40
    assert "Read 'SD' among the samples" in table.attrs["notes"][0]


@pytest.mark.parametrize("mean", [0.3, 3, 30, 3000])
def test_counts_raise_no_alarm(read, mean):
    rng = np.random.default_rng(0)
    for samples, nodes in [(12, 3), (30, 4), (40, 30)] * 5:
        counts = rng.poisson(mean * rng.uniform(0.5, 2, nodes), (samples, nodes))
        counts[0] *= mean > 3  # an outbreak starts from nothing
        table = read(pd.DataFrame(counts).add_prefix("town ").to_csv(index=False))
        assert (table.shape, table.attrs["notes"]) == (counts.shape, [])


def test_summaries_at_both_ends(read):
    count, spread = SAMPLES.count().to_frame("Anzahl").T, SAMPLES.std().to_frame("Streuung").T
    rows = pd.concat([count, SAMPLES.rename("p{}".format), spread.round(2)])
    np.testing.assert_array_equal(read(rows.to_csv()), SAMPLES)


@pytest.mark.parametrize("terms", [SAMPLES[:20], SAMPLES], ids=["rows above", "all rows"])
def test_an_unlabelled_total_in_the_middle_is_noted(read, terms):
    rows = pd.concat([SAMPLES[:20], terms.agg(["sum"]).round(2), SAMPLES[20:]])
    notes = read(rows.to_csv(index=False)).attrs["notes"]
    assert notes == ["Read line 22 among the samples. Delete any summary line."]
