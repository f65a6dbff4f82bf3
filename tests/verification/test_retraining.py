import re
from datetime import date

import pytest

from forecaster.errors import ForecasterError
from forecaster.model.catalogue import load_model
from forecaster.rain.days import DAY
from forecaster.rain.sources import Source
from forecaster.store.warehouse import job_lock
from forecaster.verification import retraining
from forecaster.verification.retraining import Request, retrain
from tests.model.histories import simulated_history
from tests.office import TODAY, Office, at

pytest.importorskip("tensorflow")

MLP = Request("mlp", effort=0.05)


def train(home, request=MLP):
    return retrain(home, request, lambda *_: None, today=TODAY)


def office_with(home, first_year, last_date, **options):
    office = Office(home)
    office.store_weather(date(first_year, 1, 1), last_date, **options)
    return office


def test_train_compare_switch_and_go_back(home, cli):
    office = office_with(home, 2016, TODAY)
    shipped = load_model("dwrpm", home.models).version
    with job_lock(home):
        result = cli("train", "--model", "dwrpm", "--effort", 0.1)
    new = re.search(r"Saved (\S+): trained on 2016-2021, stopped on 2022-2023", result.stdout)[1]
    assert "2024-2025, which no version saw" in result.stdout
    assert re.search(rf"{shipped} +in use +1 +24123 ", result.stdout)
    assert all(line.startswith("Training dwrpm: ") for line in result.stderr.splitlines())
    assert "60%" in result.stderr

    office.run(at(TODAY - 2 * DAY))
    cli("models", "use", new)
    assert re.search(rf"{new} +yes +retrained +2016-2023 +2024-2025", cli("models").stdout)
    office.run(at(TODAY - DAY))
    cli("models", "use", "dwrpm")
    office.run(at(TODAY))
    assert office.rows(
        """SELECT DISTINCT issue_date, model_version FROM forecast_history
        WHERE model = 'dwrpm' AND kind = 'issued' ORDER BY 1"""
    ) == [(TODAY - 2 * DAY, shipped), (TODAY - DAY, new), (TODAY, shipped)]


def test_the_same_seed_repeats_and_years_the_old_model_saw_are_not_compared(home):
    office_with(home, 2006, date(2015, 12, 31))
    first, second = train(home), train(home)
    assert first.card == second.card
    assert (first.card.test_years, first.compared_years) == ([2014, 2015], [2015])
    assert {scores[0].cases for scores in first.comparison.values()} == {365 * 33}


def test_the_regional_design_learns(home, monkeypatch):
    monkeypatch.setattr("forecaster.model.training.regional.MEMBERS", 1)
    office_with(home, 2003, date(2012, 12, 31))
    retrained = train(home, Request("dwrpm-regional", effort=0.2))
    assert retrained.card.scores[0].skill > 0.1
    assert retrained.compared_years == []


def test_gauge_models_are_trained_and_scored_per_gauge(home, cli, tmp_path):
    history = simulated_history(date(2008, 1, 1), date(2017, 12, 31))
    lines = [
        f"{place.name} Town,{place.area.name},{day},{rain_mm:.1f}"
        for place, series in zip(history.places[:3], history.rain_mm.T, strict=False)
        for day, rain_mm in zip(history.dates, series, strict=True)
    ]
    (tmp_path / "gauges.csv").write_text("\n".join(["station,district,date,rain_mm", *lines]))
    cli("import", tmp_path / "gauges.csv")
    card = train(home, Request("mlp", "gauge", effort=0.05)).card
    assert card.places == 3
    assert load_model("mlp", home.models, level="gauge").version == card.version
    assert load_model("mlp", home.models).version != card.version
    assert max(load_model("climatology", home.models, level="gauge").seen_years) == 2013


@pytest.mark.parametrize(
    ("request_", "source", "message"),
    [
        (MLP, Source.FINAL_GRID, r"needs 10 years.* there are 1 \(2025\)"),
        (Request("mlp", "gauge"), Source.FINAL_GRID, "needs 10 years.* there are 0"),
        (MLP, Source.SIMULATED, "holds simulated readings"),
        (Request("climatology"), Source.FINAL_GRID, "cannot be trained"),
    ],
)
def test_what_cannot_be_trained_is_refused_with_the_reason(home, request_, source, message):
    office_with(home, 2025, TODAY, source=source)
    with pytest.raises(ForecasterError, match=message):
        train(home, request_)
    assert not home.models.exists()


def test_without_tensorflow_the_extra_is_named(home, monkeypatch):
    monkeypatch.setattr(retraining, "find_spec", lambda name: None)
    with pytest.raises(ForecasterError, match="`train` extra"):
        train(home)
