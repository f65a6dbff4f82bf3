-- Where does the model beat the normal during the monsoon?
-- Skill is 1 - MSE / MSE of climatology, on days that the model did not learn from.
WITH days AS (
    SELECT
        district, kind, if(kind = 'hindcast', delay_days, NULL) AS delay_days,
        max((forecast_mm - observed_mm) ** 2) FILTER (is_official AND NOT in_training) AS ours,
        max((forecast_mm - observed_mm) ** 2) FILTER (model = 'climatology') AS reference
    FROM internal.asked_forecasts()
    WHERE is_latest AND lead_days = 1 AND month(target_date) BETWEEN 6 AND 9
        AND target_date <= coalesce(getvariable('date'), target_date)
    GROUP BY 1, 2, 3, target_date
)
SELECT
    district, kind, delay_days,
    count(*) AS n,
    round(1 - sum(ours) / nullif(sum(reference), 0), 3) AS skill
FROM days
WHERE ours IS NOT NULL AND reference IS NOT NULL
GROUP BY ALL
ORDER BY kind, delay_days, skill DESC, district;
