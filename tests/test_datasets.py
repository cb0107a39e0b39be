"""The real data, against facts that do not come from our loaders."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from blindcent_lite import datasets


def test_returns_compound_to_the_prices():
    prices, returns = datasets.stock_prices(), datasets.stock_returns()
    assert prices.shape == (8313, 20)
    assert returns.index.equals(prices.index[1:])
    np.testing.assert_allclose(prices.iloc[0] * np.exp(returns.sum()), prices.iloc[-1])
    assert set(datasets.STOCK_SECTORS) == set(prices.columns)


def test_drivers_span_the_same_closes_as_the_stocks():
    drivers = datasets.market_drivers()
    assert drivers.shape == (1250, 2)
    assert drivers.index.isin(datasets.stock_returns().index).all()
    assert drivers.loc["2014-01-06", "VIX"] == pytest.approx(np.log(13.55 / 13.76))
    # Stocks traded on 24 December 2018 and oil had no quote, which spoils the next change too.
    assert not drivers.index.isin(pd.to_datetime(["2018-12-24", "2018-12-26"])).any()
    # Both were shut on Thanksgiving, so the day after is sound.
    assert pd.Timestamp("2016-11-25") in drivers.index


def test_the_vix_moves_against_the_market_on_the_same_day():
    indices = datasets.index_returns()
    assert indices.shape == (1257, 7)
    assert indices.corr().min().min() > 0.7
    assert datasets.market_drivers()["VIX"].corr(indices["S&P 500"]) < -0.75


def test_brain_regions_are_labelled_in_the_order_of_the_data():
    people = datasets.brains()
    assert len(people) == 7
    for brain in people:
        assert brain.signals.columns.is_unique
        assert not brain.sizes.index.str.contains("Thalamus|Hippocamp|Amygdala|Caudate").any()
        np.testing.assert_array_equal(brain.connectome, brain.connectome.T)
        assert brain.sizes["Frontal_Sup_2_L"] > 10 * brain.sizes["Heschl_L"]
        assert (
            np.corrcoef(brain.sizes.filter(regex="_L$"), brain.sizes.filter(regex="_R$"))[0, 1]
            > 0.9
        )


def test_the_states_match_the_map():
    states = datasets.state_incomes()
    assert list(states.incomes.index) == list(range(1929, 2010))
    assert states.incomes.loc[1929, "Alabama"] == 323
    assert list(states.graph) == list(states.incomes.columns)
    assert nx.is_connected(states.graph)
    assert set(states.graph["Washington"]) == {"Oregon", "Idaho"}
    assert states.graph.degree["Missouri"] == states.graph.degree["Tennessee"] == 8
    colorado = np.vstack(states.outlines["Colorado"])
    np.testing.assert_allclose(
        [colorado.min(0), colorado.max(0)], [[-109, 37], [-102, 41]], atol=0.1
    )
