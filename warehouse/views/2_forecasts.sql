-- Stored forecasts beside what fell. A district that is the same on both maps is here once.
CREATE OR REPLACE MACRO internal.verified_forecasts() AS TABLE
SELECT
    area_set, area,
    forecasts.* EXCLUDE (
        area_set, area, p_local_heavy, p_wet_three_days, headline_class, guidance_run_at,
        batch_id, replaced_in
    ),
    figures.rain_mm AS observed_mm,
    kind = 'hindcast' OR revision = latest.last_revision AS is_latest,
    p_local_heavy, p_wet_three_days, headline_class, guidance_run_at
FROM internal.forecasts
LEFT JOIN (
    SELECT area_set, area, rain_date AS target_date, rain_mm
    FROM internal.area_figures
    -- Most of a long history is older than any forecast, and joining it is most of a query's time.
    WHERE replaced_in IS NULL AND rain_date >= (SELECT min(target_date) FROM internal.forecasts)
) AS figures USING (area_set, area, target_date)
LEFT JOIN (
    SELECT issue_date, max(revision) AS last_revision
    FROM internal.issues WHERE kind = 'issued' GROUP BY issue_date
) AS latest USING (issue_date)
WHERE replaced_in IS NULL;

CREATE OR REPLACE VIEW forecast_history AS
SELECT area AS district, * EXCLUDE (area_set, area)
FROM internal.verified_forecasts() WHERE area_set = 'districts-33';

COMMENT ON VIEW forecast_history IS 'Every forecast of every model, beside what fell';
COMMENT ON COLUMN forecast_history.district IS 'IMD''s spelling, in title case';
COMMENT ON COLUMN forecast_history.issue_date IS 'The day on which it was made, or for a hindcast would have been';
COMMENT ON COLUMN forecast_history.target_date IS 'The rain day forecast: the 24 hours that end at 08:30 IST on this date';
COMMENT ON COLUMN forecast_history.lead_days IS 'Target date minus issue date, 1 to 5: 1 is the headline';
COMMENT ON COLUMN forecast_history.model IS 'dwrpm-guided, dwrpm-regional, dwrpm, a rival of the paper, a weather model''s raw rain such as ifs, or a baseline';
COMMENT ON COLUMN forecast_history.model_version IS 'The exact weights';
COMMENT ON COLUMN forecast_history.kind IS 'issued: made on its issue date and never changed; hindcast: made afterwards';
COMMENT ON COLUMN forecast_history.revision IS '1, and one more for each reissue';
COMMENT ON COLUMN forecast_history.is_official IS 'The model that the reports lead with';
COMMENT ON COLUMN forecast_history.delay_days IS 'Issued: the age of the district''s newest reading, NULL if it had none; hindcast: the days of readings withheld';
COMMENT ON COLUMN forecast_history.newest_reading_date IS 'The district''s newest reading that the forecast saw';
COMMENT ON COLUMN forecast_history.is_climatological IS 'The readings were too old, so this is the climatological forecast';
COMMENT ON COLUMN forecast_history.in_training IS 'The model learnt from the target date, so its error there flatters it';
COMMENT ON COLUMN forecast_history.forecast_mm IS 'Expected district average';
COMMENT ON COLUMN forecast_history.median_mm IS 'Median; NULL for models that give no distribution';
COMMENT ON COLUMN forecast_history.low_mm IS 'One chance in ten of less';
COMMENT ON COLUMN forecast_history.high_mm IS 'One chance in ten of more';
COMMENT ON COLUMN forecast_history.p_rainy IS 'Chance, 0 to 1, of a district average of at least 2.5 mm';
COMMENT ON COLUMN forecast_history.p_moderate IS 'Chance of at least 15.6 mm';
COMMENT ON COLUMN forecast_history.p_heavy IS 'Chance of at least 64.5 mm';
COMMENT ON COLUMN forecast_history.intensity IS 'The IMD class that the forecast names';
COMMENT ON COLUMN forecast_history.observed_mm IS 'What fell, as now known; NULL if missing or yet to come';
COMMENT ON COLUMN forecast_history.is_latest IS 'False once a reissue has followed it; score only the latest';
COMMENT ON COLUMN forecast_history.p_local_heavy IS 'Chance that at least one 0.25 degree cell of the area gets 64.5 mm';
COMMENT ON COLUMN forecast_history.p_wet_three_days IS 'At lead 1 only: chance that leads 1 to 3 together bring an area average of 25 mm';
COMMENT ON COLUMN forecast_history.headline_class IS 'The gravest IMD class, for the area average, that the headline names as expected or possible';
COMMENT ON COLUMN forecast_history.guidance_run_at IS 'The start of the newest weather-model run that the forecast used, UTC; NULL if none';

CREATE OR REPLACE VIEW area_forecasts AS
FROM internal.verified_forecasts()
UNION ALL
SELECT * REPLACE ('districts-41' AS area_set) FROM internal.verified_forecasts()
WHERE area_set = 'districts-33'
    AND area IN (SELECT area FROM internal.areas WHERE area_set <> stored_set);

COMMENT ON VIEW area_forecasts IS 'As forecast_history, for every area of every set';
COMMENT ON COLUMN area_forecasts.area_set IS 'As in areas';
COMMENT ON COLUMN area_forecasts.area IS 'As in areas';
COMMENT ON COLUMN area_forecasts.issue_date IS 'As in forecast_history';
COMMENT ON COLUMN area_forecasts.target_date IS 'As in forecast_history';
COMMENT ON COLUMN area_forecasts.lead_days IS 'As in forecast_history';
COMMENT ON COLUMN area_forecasts.model IS 'As in forecast_history';
COMMENT ON COLUMN area_forecasts.model_version IS 'As in forecast_history';
COMMENT ON COLUMN area_forecasts.kind IS 'As in forecast_history';
COMMENT ON COLUMN area_forecasts.revision IS 'As in forecast_history';
COMMENT ON COLUMN area_forecasts.is_official IS 'As in forecast_history';
COMMENT ON COLUMN area_forecasts.delay_days IS 'As in forecast_history';
COMMENT ON COLUMN area_forecasts.newest_reading_date IS 'As in forecast_history';
COMMENT ON COLUMN area_forecasts.is_climatological IS 'As in forecast_history';
COMMENT ON COLUMN area_forecasts.in_training IS 'As in forecast_history';
COMMENT ON COLUMN area_forecasts.forecast_mm IS 'As in forecast_history';
COMMENT ON COLUMN area_forecasts.median_mm IS 'As in forecast_history';
COMMENT ON COLUMN area_forecasts.low_mm IS 'As in forecast_history';
COMMENT ON COLUMN area_forecasts.high_mm IS 'As in forecast_history';
COMMENT ON COLUMN area_forecasts.p_rainy IS 'As in forecast_history';
COMMENT ON COLUMN area_forecasts.p_moderate IS 'As in forecast_history';
COMMENT ON COLUMN area_forecasts.p_heavy IS 'As in forecast_history';
COMMENT ON COLUMN area_forecasts.intensity IS 'As in forecast_history';
COMMENT ON COLUMN area_forecasts.observed_mm IS 'As in forecast_history';
COMMENT ON COLUMN area_forecasts.is_latest IS 'As in forecast_history';
COMMENT ON COLUMN area_forecasts.p_local_heavy IS 'As in forecast_history';
COMMENT ON COLUMN area_forecasts.p_wet_three_days IS 'As in forecast_history';
COMMENT ON COLUMN area_forecasts.headline_class IS 'As in forecast_history';
COMMENT ON COLUMN area_forecasts.guidance_run_at IS 'As in forecast_history';

CREATE OR REPLACE VIEW backtest_scores AS
SELECT * EXCLUDE (batch_id, replaced_in)
FROM internal.scores
WHERE replaced_in IS NULL;

COMMENT ON VIEW backtest_scores IS 'The scorecards of backtests, one number a row';
COMMENT ON COLUMN backtest_scores.level IS 'district (the 33), gauge, or the name of another set of areas';
COMMENT ON COLUMN backtest_scores.first_date IS 'The backtest''s first target date';
COMMENT ON COLUMN backtest_scores.last_date IS 'Its last target date';
COMMENT ON COLUMN backtest_scores.delay_days IS 'The days of readings withheld';
COMMENT ON COLUMN backtest_scores.model IS 'As in forecast_history';
COMMENT ON COLUMN backtest_scores.model_version IS 'The exact weights';
COMMENT ON COLUMN backtest_scores.lead_days IS '1 to 5';
COMMENT ON COLUMN backtest_scores.scope IS 'overall, monsoon, an area, an event such as ''2.5 mm'', a reliability bin such as ''2.5 mm, 20-40%'', local heavy, or the cases that a model had a run for, such as ''days with ifs''; a model that needs guidance has no other cases';
COMMENT ON COLUMN backtest_scores.measure IS 'The score''s name, such as n, rmse_mm, skill, pod or brier_skill';
COMMENT ON COLUMN backtest_scores.value IS 'NULL where the score is undefined, as with no events';
