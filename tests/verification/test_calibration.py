import shutil
import sys

import numpy as np
import pytest

from forecaster.daily.calibrating import calibrate_when_due
from forecaster.daily.desk import Desk
from forecaster.geography.grids import COARSE, WINDOW
from forecaster.home import Home
from forecaster.intake.simulator import simulate
from forecaster.model.cards import read_guided_card
from forecaster.model.catalogue import card_path, load_model
from forecaster.model.distribution import EDGES_MM
from forecaster.model.guided import branch
from forecaster.model.guided_fitting import FITTED_EDGES, Pairs, fit
from forecaster.model.versions import GUIDED, SHIPPED_FOLDER, shipped_version, version_in_use
from forecaster.rain.arrival import last_run_start
from forecaster.rain.days import DAY
from forecaster.rain.guidance import GuidanceRun
from forecaster.store.notices import untold_notices
from forecaster.store.warehouse import open_warehouse
from forecaster.verification import calibration
from forecaster.verification.calibration import TooFewPairsError, compare, split_by_week
from scripts import frankfurt
from tests.guidance import store_runs
from tests.model.guidance import even_guidance
from tests.office import TODAY, Office
from tests.weather import NOW, store_rain

SHIPPED = read_guided_card(card_path(GUIDED, SHIPPED_FOLDER))
FIRST = TODAY - 45 * DAY


def pairs(days, *, wet_bias, model="gefs", typical_mm=6.0):
    """Five places a day, whose rain the model knows roughly, but for its bias."""
    random, cases = np.random.default_rng(0), days * 5
    likely_mm = random.gamma(0.6, typical_mm / 0.6, cases)
    observed_mm = likely_mm * random.gamma(3, 1 / 3, cases)
    edges_mm = np.tile(EDGES_MM[1:-1][FITTED_EDGES], (cases, 1))
    return Pairs(
        even_guidance({model: likely_mm * wet_bias}),
        np.datetime64("2024-01-01") + np.arange(cases) // 5,
        observed_mm,
        np.full(cases, 10_000.0),
        np.full(cases, observed_mm.mean()),
        edges_mm,
        np.tile((observed_mm[:, None] >= edges_mm).mean(axis=0), (cases, 1)),
    )


def said_of_20_mm(weights, model):
    return branch(weights, even_guidance({model: [20]}), np.ones(1)).expected_mm.item()


def refitted(sample):
    return SHIPPED.model_copy(update={"weights": fit(SHIPPED.weights, [sample])})


@pytest.fixture(scope="module")
def wet_model_home(tmp_path_factory):
    """Six weeks of a model that knows the rain, but doubles it."""
    home = Home(tmp_path_factory.mktemp("calibration"))
    rain_mm = simulate(FIRST, TODAY - DAY, seed=0)
    cells = COARSE.cell_of(*np.meshgrid(WINDOW.latitudes, WINDOW.longitudes, indexing="ij"))
    window_mm = np.nan_to_num(rain_mm).reshape(len(rain_mm), -1)[:, cells.ravel()]
    runs = [
        GuidanceRun("ncum", last_run_start(FIRST + (day - 1) * DAY), FIRST + day * DAY, 2 * rain)
        for day in range(len(rain_mm))
        for rain in [window_mm[day : day + 5]]
    ]
    with open_warehouse(home) as db:
        store_rain(db, FIRST, rain_mm)
        store_runs(db, *runs)
    return home


@pytest.fixture
def office(wet_model_home, home):
    shutil.copytree(wet_model_home.root, home.root)
    return Office(home)


@pytest.mark.parametrize("model", ["gefs", "never-seen"])
def test_a_year_removes_a_bias_and_a_few_days_hardly_move_it(model):
    start_mm = said_of_20_mm(SHIPPED.weights, model)
    year, few = (fit(SHIPPED.weights, [pairs(n, wet_bias=2, model=model)]) for n in (365, 2))
    assert said_of_20_mm(year, model) == pytest.approx(10, abs=1.5)
    assert said_of_20_mm(few, model) == pytest.approx(start_mm, rel=0.15)
    assert (year.models["ifs"], year.unseen) == (SHIPPED.weights.of("ifs"), SHIPPED.weights.unseen)


def test_a_dry_season_does_not_unlearn_the_monsoon():
    dry = fit(SHIPPED.weights, [pairs(200, wet_bias=3, typical_mm=0.02)])
    assert said_of_20_mm(dry, "gefs") == pytest.approx(20, rel=0.1)


def test_whole_weeks_are_left_out_and_always_the_same_ones():
    record = pairs(70, wet_bias=1)
    fitted, held_out = split_by_week(record)
    _, later = split_by_week(record.at(np.arange(50, 350)))
    weeks = [
        {day.isocalendar().week for day in each.target_date.tolist()} for each in (fitted, held_out)
    ]
    assert weeks == [{1, 3, 4, 6, 7, 9, 10}, {2, 5, 8}]
    assert set(later.target_date) <= set(held_out.target_date)


@pytest.mark.parametrize(
    ("days", "typical_mm", "reason"), [(21, 6, "this home has 3"), (90, 0.01, "rained on only 0")]
)
def test_too_short_or_too_dry_a_record_decides_nothing(days, typical_mm, reason):
    with pytest.raises(TooFewPairsError, match=reason):
        split_by_week(pairs(days, wet_bias=1, typical_mm=typical_mm))


def test_weights_are_adopted_only_if_they_win_on_the_weeks_left_out():
    fitted, held_out = split_by_week(pairs(200, wet_bias=2))
    card = refitted(fitted)
    assert compare(card, SHIPPED, held_out).is_adopted
    assert not compare(card, SHIPPED, split_by_week(pairs(200, wet_bias=1))[1]).is_adopted
    assert not compare(card, card, held_out).is_adopted


def test_calibrate_adopts_a_version_with_a_card_and_the_operator_goes_back(office, monkeypatch):
    monkeypatch.setitem(sys.modules, "tensorflow", None)
    output = office.call("calibrate")
    version = load_model(GUIDED, office.home.models).version
    assert f"is now {version}. To go back: `forecaster models use {SHIPPED.version}`" in output
    card = read_guided_card(card_path(GUIDED, office.home.models))
    assert card.weights.models["ncum"].scale < SHIPPED.weights.unseen.scale
    assert [each.version for each in card.held_out] == [version, SHIPPED.version]
    assert f"{version} yes calibrated" in " ".join(office.call("models").split())

    office.call("backtest", "--from", str(TODAY - 2 * DAY), "--to", str(TODAY - DAY))
    assert office.rows(
        f"SELECT DISTINCT model_version, in_training FROM forecast_history WHERE model = '{GUIDED}'"
    ) == [(version, True)]

    office.call("models", "use", GUIDED)
    assert load_model(GUIDED, office.home.models).version == shipped_version(GUIDED)


def test_calibrate_with_no_guidance_says_how_to_get_some(desk):
    assert "this home has none" in desk.call("calibrate", status=1)


def test_the_daily_job_calibrates_once_a_month_and_tells_the_operator(office, monkeypatch):
    tries, calibrate = [], calibration.calibrate
    monkeypatch.setattr(calibration, "calibrate", lambda *a: tries.append(1) or calibrate(*a))

    def version_after(days):
        calibrate_when_due(Desk(office.home, office.config, lambda: NOW), TODAY + days * DAY)
        return version_in_use(GUIDED, office.home.models)

    assert version_after(0) == version_after(29) == SHIPPED.version
    office.configure("[model]\ncalibrate_monthly = false")
    assert version_after(30) == SHIPPED.version
    office.configure()
    assert version_after(30) == version_after(30) == version_after(59) != SHIPPED.version
    (notice,) = untold_notices(office.home)
    assert (len(tries), f"models use {SHIPPED.version}" in notice.text) == (1, True)


def test_the_method_matches_easyuq_at_frankfurt(real_data):
    scores = frankfurt.scores(real_data / "guidance/calibration/frankfurt_hres_day1to5.csv")
    raw, long, short = scores.to_numpy()
    assert raw == pytest.approx([1.125, 1.294, 1.412, 1.478, 1.686], abs=0.001)
    assert (long < 1.03 * np.array([0.732, 0.803, 0.876, 0.945, 1.001])).all()
    assert (short < raw).all()
