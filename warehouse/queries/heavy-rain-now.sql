-- Which districts have the highest chance of heavy rain now?
WITH headline AS (
    FROM internal.asked_forecasts() WHERE is_official AND is_latest AND lead_days = 1
)
SELECT district, target_date, kind, p_heavy, p_moderate, forecast_mm, high_mm, p_local_heavy, headline_class
FROM headline
WHERE issue_date = coalesce(getvariable('date'), (SELECT max(issue_date) FROM headline))
-- What was issued, or failing that the hindcast with the freshest readings.
QUALIFY row_number() OVER (PARTITION BY district ORDER BY kind = 'issued' DESC, delay_days) = 1
ORDER BY p_heavy DESC, p_moderate DESC, forecast_mm DESC, district;
