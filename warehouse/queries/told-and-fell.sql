-- What did we tell a district for a day, when, and what fell?
SELECT
    district, target_date, issue_date, kind, revision, delay_days,
    intensity, forecast_mm, low_mm, high_mm, p_rainy, observed_mm,
    headline_class, p_moderate, p_heavy, p_local_heavy
FROM internal.asked_forecasts()
WHERE is_official AND target_date = internal.asked_target_date()
ORDER BY district, issue_date, kind, delay_days, revision;
