-- How does each season to this date compare with normal and with earlier years?
-- From 1 June, by area. The normal covers the same days as the readings, so a gap is no deficit.
WITH span AS (
    SELECT coalesce(getvariable('date'), max(rain_date)) AS last_date
    FROM district_rain WHERE rain_mm IS NOT NULL
),
season_end AS (
    SELECT
        last_date,
        if(month(last_date) BETWEEN 6 AND 9, 100 * month(last_date) + day(last_date), 930) AS month_day
    FROM span
),
totals AS (
    SELECT
        year(rain_date) AS year, district,
        count(*) AS days, sum(rain_mm) AS rain_mm, sum(normal_mm) AS normal_mm,
        list(DISTINCT source) AS sources
    FROM district_rain, season_end
    WHERE rain_mm IS NOT NULL AND rain_date <= last_date
        AND 100 * month(rain_date) + day(rain_date) BETWEEN 601 AND month_day
        AND district = coalesce(getvariable('district'), district)
    GROUP BY ALL
)
SELECT
    year,
    round(weighted_avg(days, area_km2))::INTEGER AS days_read,
    round(weighted_avg(rain_mm, area_km2), 1) AS rain_mm,
    round(weighted_avg(normal_mm, area_km2), 1) AS normal_mm,
    CASE WHEN weighted_avg(normal_mm, area_km2) >= 5 THEN
        round(100 * sum(rain_mm * area_km2) / sum(normal_mm * area_km2) - 100)::INTEGER
    END AS departure_percent,
    array_to_string(list_sort(list_distinct(flatten(list(sources)))), ', ') AS sources
FROM totals JOIN districts USING (district)
GROUP BY year
ORDER BY year DESC;
