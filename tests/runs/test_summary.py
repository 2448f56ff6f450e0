import pytest

from scrubgym.runs.statistics import mean_interval, pass_at, rate_interval
from scrubgym.runs.summary import Figures, summarise


def score(agent, seed, reward, sample=0, failure=None):
    return Figures(("t", agent, seed, sample), "outcome", reward, reward > 0, 2, {}, failure)


def test_intervals_match_the_textbook():
    assert mean_interval([1, 2, 3, 4, 5]) == pytest.approx((1.0368, 4.9632), abs=1e-4)
    assert mean_interval([1]) is None
    assert rate_interval(0.5, 100) == pytest.approx((0.4038, 0.5962), abs=1e-4)
    assert rate_interval(0, 20) == pytest.approx((0, 0.1611), abs=1e-4)


@pytest.mark.parametrize(
    ("count", "quantile"), [(2, 12.70620), (3, 4.30265), (31, 2.04227), (100_001, 1.95999)]
)
def test_students_quantile_matches_the_tables(count, quantile):
    values = [0] * (count - 1) + [count]  # Their mean and its standard error are both 1.
    assert mean_interval(values)[1] - 1 == pytest.approx(quantile, abs=1e-5)


def test_results_break_down_by_kind_and_by_table():
    episodes = [
        ("towns", {"outcome": 1.0, "share/case": 1.0}),
        ("towns", {"outcome": 0.2, "share/case": 0.5, "share/sign": 0.0}),
        ("roads", {"outcome": -1.0}),
    ]
    scores = [
        Figures(("t", "x", seed, 0), "classic", 9, False, 2, metrics, None, origin)
        for seed, (origin, metrics) in enumerate(episodes)
    ]
    [row] = summarise(scores, ["t"], ["x"])
    assert {k: (e.seeds, e.mean) for k, e in row.by_kind.items()} == {
        "case": (2, 0.75),
        "sign": (1, 0),
    }
    assert {k: e.mean for k, e in row.by_table.items()} == {"roads": -1, "towns": 0.6}
    assert list(row.model_extra) == ["outcome"]


def test_pass_at_k_is_the_chance_that_a_subset_holds_a_success():
    assert [pass_at(k, 4, 1) for k in (1, 2, 4)] == [0.25, 0.5, 1]


def test_pairing_takes_out_the_spread_between_seeds():
    scores = [
        score(a, seed, seed + gain) for a, gain in (("x", 0), ("y", 0.5)) for seed in range(9)
    ]
    x, y = summarise(scores, ["t"], ["x", "y"])
    assert y.return_interval[0] < x.mean_return
    assert y.versus["x"].return_interval == (0.5, 0.5)
    assert x.versus["y"].mean_return == -0.5


def test_samples_of_one_seed_do_not_count_as_separate_evidence():
    once = [score("x", seed, seed % 2) for seed in range(6)]
    often = [score("x", seed, seed % 2, sample) for seed in range(6) for sample in range(8)]
    [few], [many] = summarise(once, ["t"], ["x"]), summarise(often, ["t"], ["x"])
    assert (many.episodes, many.pass_at[8]) == (48, 0.5)
    assert many.return_interval == few.return_interval
    assert many.success_interval == few.success_interval


def test_errored_episodes_are_counted_and_not_scored():
    scores = [score("x", 0, 1), score("x", 1, 0, failure="down"), score("y", 0, 0, failure="down")]
    x, y = summarise(scores, ["t"], ["x", "y"])
    assert (x.episodes, x.errored, x.success_rate, x.versus) == (1, 1, 1, {})
    assert (y.episodes, y.failure, y.mean_return) == (0, "down", None)
