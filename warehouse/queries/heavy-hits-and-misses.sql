-- How many heavy days were caught or missed, and how many signals were false?
-- A signal is a headline that names heavy rain or worse; a watch is a chance of it of 10% or more.
WITH days AS (
    SELECT
        kind, lead_days, if(kind = 'hindcast', delay_days, NULL) AS delay_days,
        -- Forecasts from before there was a headline class led with their intensity.
        coalesce(headline_class, intensity) LIKE '%heavy' AS is_signal,
        is_signal OR coalesce(headline_class, intensity) = 'moderate' AS is_at_risk,
        p_heavy >= 0.1 AS is_watch,
        round(observed_mm, 1) >= 64.5 AS is_heavy
    FROM internal.asked_forecasts()
    WHERE is_official AND is_latest AND observed_mm IS NOT NULL
        AND target_date <= coalesce(getvariable('date'), target_date)
)
SELECT
    kind, lead_days, delay_days,
    count(*) AS district_days,
    count(*) FILTER (is_heavy AND is_signal) AS caught,
    count(*) FILTER (is_heavy AND NOT is_signal) AS missed,
    count(*) FILTER (is_signal AND NOT is_heavy) AS false_signals,
    count(*) FILTER (is_watch) AS watches,
    count(*) FILTER (is_heavy AND is_watch) AS caught_by_watch,
    count(*) FILTER (is_at_risk) AS days_at_risk,
    count(*) FILTER (is_heavy AND is_at_risk) AS caught_at_risk
FROM days
GROUP BY ALL
ORDER BY ALL;
