-- Which gauges are silent, and since when?
WITH span AS (
    SELECT coalesce(
        getvariable('date'),
        greatest((SELECT max(rain_date) FROM gauge_rain), (SELECT max(rain_date) FROM district_rain))
    ) AS last_date
)
SELECT
    gauge, district,
    max(rain_date) AS last_reading_date,
    any_value(last_date) - last_reading_date AS days_silent
FROM internal.asked_gauges(), span
WHERE rain_mm IS NOT NULL AND rain_date <= last_date
GROUP BY gauge, district
HAVING days_silent > 0
ORDER BY days_silent DESC, district, gauge;
