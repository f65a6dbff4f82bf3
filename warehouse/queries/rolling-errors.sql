-- What are the rolling 30-day RMSE and MAE?
-- Pooled over the state, or one district. The view rolling_accuracy has every district and day.
WITH errors AS (
    SELECT
        model, kind, lead_days, if(kind = 'hindcast', delay_days, NULL) AS delay_days,
        target_date, forecast_mm - observed_mm AS error_mm
    FROM forecast_history
    WHERE is_latest AND observed_mm IS NOT NULL
        AND district = coalesce(getvariable('district'), district)
),
span AS (
    SELECT coalesce(getvariable('date'), max(target_date)) AS last_date FROM errors
)
SELECT
    kind, lead_days, delay_days, model, last_date,
    count(*) AS n,
    round(sqrt(avg(error_mm * error_mm)), 2) AS rmse_mm,
    round(avg(abs(error_mm)), 2) AS mae_mm
FROM errors, span
WHERE target_date BETWEEN last_date - 29 AND last_date
GROUP BY ALL
ORDER BY kind, lead_days, delay_days, rmse_mm, model;
