CREATE OR REPLACE VIEW area_rolling_accuracy AS
WITH errors AS (
    SELECT
        area_set, area, model, kind, lead_days,
        CASE WHEN kind = 'hindcast' THEN delay_days END AS delay_days,
        target_date,
        -- With no run to go by, the guided model's forecast is the rain-only model's.
        CASE WHEN model <> 'dwrpm-guided' OR guidance_run_at IS NOT NULL
            THEN forecast_mm - observed_mm END AS error_mm
    FROM area_forecasts
    WHERE is_latest
),
windows AS (
    SELECT
        * EXCLUDE (error_mm),
        unnest([7, 30, 90]) AS window_days,
        unnest([count(error_mm) OVER week, count(error_mm) OVER month, count(error_mm) OVER quarter]) AS n,
        unnest([avg(error_mm * error_mm) OVER week, avg(error_mm * error_mm) OVER month, avg(error_mm * error_mm) OVER quarter]) AS mse,
        unnest([avg(abs(error_mm)) OVER week, avg(abs(error_mm)) OVER month, avg(abs(error_mm)) OVER quarter]) AS mae_mm,
        unnest([avg(error_mm) OVER week, avg(error_mm) OVER month, avg(error_mm) OVER quarter]) AS bias_mm
    FROM errors
    WINDOW
        series AS (PARTITION BY area_set, area, model, kind, lead_days, delay_days ORDER BY target_date - DATE '1900-01-01'),
        week AS (series RANGE 6 PRECEDING),
        month AS (series RANGE 29 PRECEDING),
        quarter AS (series RANGE 89 PRECEDING)
)
SELECT * EXCLUDE (mse, mae_mm, bias_mm), sqrt(mse) AS rmse_mm, mae_mm, bias_mm FROM windows;

COMMENT ON VIEW area_rolling_accuracy IS 'As rolling_accuracy, for every area of every set';
COMMENT ON COLUMN area_rolling_accuracy.area_set IS 'As in areas';
COMMENT ON COLUMN area_rolling_accuracy.area IS 'As in areas';
COMMENT ON COLUMN area_rolling_accuracy.model IS 'As in rolling_accuracy';
COMMENT ON COLUMN area_rolling_accuracy.kind IS 'As in rolling_accuracy';
COMMENT ON COLUMN area_rolling_accuracy.lead_days IS 'As in rolling_accuracy';
COMMENT ON COLUMN area_rolling_accuracy.delay_days IS 'As in rolling_accuracy';
COMMENT ON COLUMN area_rolling_accuracy.target_date IS 'As in rolling_accuracy';
COMMENT ON COLUMN area_rolling_accuracy.window_days IS 'As in rolling_accuracy';
COMMENT ON COLUMN area_rolling_accuracy.n IS 'As in rolling_accuracy';
COMMENT ON COLUMN area_rolling_accuracy.rmse_mm IS 'As in rolling_accuracy';
COMMENT ON COLUMN area_rolling_accuracy.mae_mm IS 'As in rolling_accuracy';
COMMENT ON COLUMN area_rolling_accuracy.bias_mm IS 'As in rolling_accuracy';

CREATE OR REPLACE VIEW rolling_accuracy AS
SELECT area AS district, * EXCLUDE (area_set, area) FROM area_rolling_accuracy
WHERE area_set = 'districts-33';

COMMENT ON VIEW rolling_accuracy IS 'Pooled errors over the 7, 30 and 90 days that end on each target date';
COMMENT ON COLUMN rolling_accuracy.district IS 'To pool districts, use sqrt(sum(n * rmse_mm ** 2) / sum(n)), never an average of RMSEs';
COMMENT ON COLUMN rolling_accuracy.model IS 'As in forecast_history';
COMMENT ON COLUMN rolling_accuracy.kind IS 'issued or hindcast; the two are never pooled';
COMMENT ON COLUMN rolling_accuracy.lead_days IS '1 to 5; leads are never pooled';
COMMENT ON COLUMN rolling_accuracy.delay_days IS 'The delay of hindcasts; NULL for issued forecasts, which count whatever their delay';
COMMENT ON COLUMN rolling_accuracy.target_date IS 'The window''s last day';
COMMENT ON COLUMN rolling_accuracy.window_days IS '7, 30 or 90 calendar days';
COMMENT ON COLUMN rolling_accuracy.n IS 'Days in the window with both a forecast and a reading';
COMMENT ON COLUMN rolling_accuracy.rmse_mm IS 'Root mean squared error; NULL when n is 0';
COMMENT ON COLUMN rolling_accuracy.mae_mm IS 'Mean absolute error';
COMMENT ON COLUMN rolling_accuracy.bias_mm IS 'Mean of forecast minus observed: positive is too wet';
