-- How does each season to this date compare with normal and with earlier years?
-- From 1 June, by the rules of seasonal_rain. Several areas are averaged by their size.
WITH asked AS (
    SELECT area, stored_set AS area_set, area_km2 / sum(area_km2) OVER () AS share
    FROM internal.areas WHERE internal.is_asked(area_set, area)
),
normals AS (
    FROM internal.area_normals JOIN asked USING (area_set, area) WHERE month BETWEEN 6 AND 9
),
by_source AS (
    SELECT
        rain_date, source, sum(share) AS land, sum(share * rain_mm) AS rain_mm,
        sum(share * normal_mm) AS normal_mm, sum(share * normal_mm / grid_bias) AS coarse_mm
    FROM internal.area_figures
    JOIN (SELECT DISTINCT area_set, area, share, grid_bias FROM normals) USING (area_set, area)
    WHERE replaced_in IS NULL AND rain_mm IS NOT NULL AND month(rain_date) BETWEEN 6 AND 9
    GROUP BY rain_date, source
),
-- A day counts if half of the land was read, and its normal is then that of the land read.
read_days AS (
    SELECT
        rain_date, sum(rain_mm) / sum(land) AS rain_mm, sum(normal_mm) / sum(land) AS normal_mm,
        sum(if(source = 'imd_grid_1deg', coarse_mm, normal_mm)) / sum(land) AS usual_mm,
        list(source) AS sources
    FROM by_source GROUP BY rain_date HAVING sum(land) >= 0.5
),
asked_date AS (
    SELECT coalesce(getvariable('date'), max(rain_date)) AS day
    FROM internal.area_figures WHERE replaced_in IS NULL AND rain_mm IS NOT NULL
),
-- A reading that is up to three days late is no gap.
span AS (
    SELECT
        if(month(day) BETWEEN 6 AND 9, coalesce(max(rain_date), day), day) AS last_date,
        if(month(day) BETWEEN 6 AND 9, 100 * month(last_date) + day(last_date), 930) AS month_day
    FROM asked_date LEFT JOIN read_days ON rain_date BETWEEN day - 3 AND day
    GROUP BY day
),
calendar AS (
    SELECT year, make_date(year, month, day) AS rain_date, curve_mm
    FROM (SELECT DISTINCT year(rain_date) AS year FROM read_days),
        (SELECT month, day, sum(share * normal_mm) AS curve_mm FROM normals GROUP BY ALL), span
    WHERE 100 * month::INTEGER + day <= month_day AND make_date(year, month, day) <= last_date
),
seasons AS (
    SELECT
        year, internal.period_sums(rain_mm, coalesce(normal_mm, curve_mm), usual_mm) AS sums,
        array_to_string(list_sort(list_distinct(flatten(list(sources)))), ', ') AS sources
    FROM calendar LEFT JOIN read_days USING (rain_date)
    GROUP BY year
)
SELECT
    year, days_read::INTEGER AS days_read, rain_mm, normal_mm, departure_percent, sources,
    departure_class, doubt, is_bias_allowed
FROM internal.against_normal(seasons)
ORDER BY year DESC;
