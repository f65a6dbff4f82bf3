-- How long since each district's last recorded rainy day?
-- Days with no reading are counted apart, since it may have rained on them.
WITH readings AS (
    SELECT
        district, rain_date,
        max(rain_date) FILTER (round(rain_mm, 1) >= 2.5) OVER (PARTITION BY district) AS last_rainy_date
    FROM district_rain
    WHERE rain_mm IS NOT NULL
        AND district = coalesce(getvariable('district'), district)
        AND rain_date <= coalesce(getvariable('date'), rain_date)
)
SELECT
    district, last_rainy_date,
    max(rain_date) AS newest_reading_date,
    newest_reading_date - last_rainy_date AS days_since,
    days_since - count(*) FILTER (rain_date > last_rainy_date) AS days_not_read
FROM readings
GROUP BY district, last_rainy_date
ORDER BY days_since DESC NULLS FIRST, district;
