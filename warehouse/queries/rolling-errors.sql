-- What are the rolling 30-day RMSE and MAE?
-- Pooled over the state, or one area. The view area_rolling_accuracy has every area and day.
WITH span AS (
    SELECT internal.asked_target_date() AS last_date
),
-- Set apart, so that DuckDB skips the older forecasts unread.
recent AS MATERIALIZED (
    FROM internal.asked_forecasts() WHERE target_date >= (SELECT last_date - 29 FROM span)
),
errors AS (
    SELECT
        model, kind, lead_days, if(kind = 'hindcast', delay_days, NULL) AS delay_days,
        forecast_mm - observed_mm AS error_mm
    FROM recent
    WHERE is_latest AND observed_mm IS NOT NULL AND target_date <= (FROM span)
        AND (model <> 'dwrpm-guided' OR guidance_run_at IS NOT NULL)
)
SELECT
    kind, lead_days, delay_days, model, last_date,
    count(*) AS n,
    round(sqrt(avg(error_mm * error_mm)), 2) AS rmse_mm,
    round(avg(abs(error_mm)), 2) AS mae_mm
FROM errors, span
GROUP BY ALL
ORDER BY kind, lead_days, delay_days, rmse_mm, model;
