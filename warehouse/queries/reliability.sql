-- When we said 60%, how often did it rain?
SELECT
    kind, if(kind = 'hindcast', delay_days, NULL) AS delay_days,
    (round(p_rainy * 10) * 10)::INTEGER AS said_percent,
    count(*) AS n,
    round(100 * avg((round(observed_mm, 1) >= 2.5)::INTEGER))::INTEGER AS rained_percent
FROM internal.asked_forecasts()
WHERE is_official AND is_latest AND lead_days = 1
    AND p_rainy IS NOT NULL AND observed_mm IS NOT NULL
    AND target_date <= coalesce(getvariable('date'), target_date)
GROUP BY ALL
ORDER BY ALL;
