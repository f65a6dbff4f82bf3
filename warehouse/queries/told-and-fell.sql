-- What did we tell a district for a day, when, and what fell?
SELECT
    district, target_date, issue_date, kind, revision, delay_days,
    intensity, forecast_mm, low_mm, high_mm, p_rainy, observed_mm
FROM forecast_history
WHERE is_official
    AND district = coalesce(getvariable('district'), district)
    AND target_date = coalesce(
        getvariable('date'),
        (SELECT max(target_date) FROM forecast_history WHERE observed_mm IS NOT NULL)
    )
ORDER BY district, issue_date, kind, delay_days, revision;
