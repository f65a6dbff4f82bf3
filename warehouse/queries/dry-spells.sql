-- How long since each district's last recorded rainy day?
-- Days with no reading are counted apart, since it may have rained on them.
WITH readings AS NOT MATERIALIZED (
    SELECT area AS district, rain_date, rain_mm FROM area_rain
    WHERE internal.is_asked(area_set, area) AND rain_mm IS NOT NULL
        AND rain_date <= coalesce(getvariable('date'), rain_date)
),
ends AS (
    SELECT
        district,
        max(rain_date) FILTER (round(rain_mm, 1) >= 2.5) AS last_rainy_date,
        max(rain_date) AS newest_reading_date
    FROM readings
    GROUP BY district
),
since AS (
    SELECT district, count(*) AS days_read FROM readings JOIN ends USING (district)
    WHERE rain_date > last_rainy_date AND rain_date > (SELECT min(last_rainy_date) FROM ends)
    GROUP BY district
)
SELECT
    district, last_rainy_date, newest_reading_date,
    newest_reading_date - last_rainy_date AS days_since,
    days_since - coalesce(days_read, 0) AS days_not_read
FROM ends LEFT JOIN since USING (district)
ORDER BY days_since DESC NULLS FIRST, district;
