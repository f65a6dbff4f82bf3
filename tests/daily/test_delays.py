import pytest

from forecaster.errors import UsageError
from forecaster.rain.days import DAY
from forecaster.rain.sources import Source
from tests.office import TODAY, Office

PAST = TODAY - 5 * DAY
NEWEST = f"""
    SELECT DISTINCT delay_days, newest_reading_date FROM forecast_history
    WHERE issue_date = '{PAST}' ORDER BY ALL
"""


def test_a_hindcast_has_the_delay_of_imds_feeds_unless_another_is_asked_for(desk):
    assert desk.run(issue_date=PAST).issue.delay_days == 1
    assert desk.rows(NEWEST) == [(1, PAST - DAY)]
    assert desk.run(issue_date=PAST, delay_days=0).issue.delay_days == 0
    assert desk.rows(NEWEST) == [(0, PAST), (1, PAST - DAY)]
    assert desk.run(issue_date=PAST).issue.delay_days == 1


def test_a_desk_that_reads_its_own_rain_hindcasts_at_delay_0(home):
    office = Office(home)
    office.store_weather(TODAY - 9 * DAY, TODAY, source=Source.OFFICE_TABLE)
    assert office.run(issue_date=PAST).issue.delay_days == 0


def test_a_delay_cannot_be_put_on_a_forecast_that_is_issued(desk):
    with pytest.raises(UsageError, match="for a past --date"):
        desk.run(delay_days=1)
