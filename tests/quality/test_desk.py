"""False readings as a desk meets them: what is mailed, and what the operator hears."""

from datetime import date

from forecaster.geography.grids import FINE
from forecaster.intake.simulator import simulate
from forecaster.rain.days import DAY
from tests.office import TODAY, Office, at
from tests.offices import HEADER
from tests.weather import grid_bytes


def test_the_operator_is_asked_once_about_a_file_of_any_date(desk):
    desk.drop("old.csv", f"{HEADER}Sangod,Kota,2025-11-20,290\nItawa,Kota,2025-11-20,0\n")
    asked = [
        sum("290 mm at Sangod" in notice for notice in desk.run(at(clock=clock)).notices)
        for clock in ("10:00", "10:30")
    ]
    assert asked == [1, 0]


def test_a_feed_that_turns_to_one_grid_for_every_date_costs_no_true_day(home, imd):
    office, days = Office(home), [TODAY - back * DAY for back in (4, 3, 2, 1)]
    office.configure(sources=imd.settings())
    true_mm = simulate(days[0], days[-1], grid=FINE)
    imd.replies = {day: grid_bytes(true_mm[n]) for n, day in enumerate(days[:-1])}
    fetch = "fetch", "--from", str(days[0])
    office.call(*fetch, now=at(days[-1]))
    figures = "SELECT * FROM area_rain WHERE rain_mm NOT NULL ORDER BY ALL"
    before = office.rows(figures)
    stale = grid_bytes(simulate(date(2025, 7, 28), date(2025, 7, 28), grid=FINE))
    imd.replies = dict.fromkeys(days, stale)
    assert "every amount is the same as on" in office.call(*fetch)
    assert office.rows(figures) == before != []
