-- What the named queries are about: the area in the variable `district`, or else every area, of the
-- set in the variable `area_set`.
CREATE OR REPLACE MACRO internal.asked_set() AS coalesce(getvariable('area_set'), 'districts-33');

CREATE OR REPLACE MACRO internal.is_asked(area_set, area) AS
    area_set = internal.asked_set() AND (getvariable('district') IS NULL OR area = getvariable('district'));

CREATE OR REPLACE MACRO internal.asked_forecasts() AS TABLE
SELECT area AS district, * EXCLUDE (area_set, area) FROM area_forecasts
WHERE internal.is_asked(area_set, area);

-- The day in the variable `date`, or else the newest that was both forecast and read.
CREATE OR REPLACE MACRO internal.asked_target_date() AS coalesce(
    getvariable('date'),
    (
        SELECT max(rain_date) FROM internal.area_figures
        SEMI JOIN (SELECT DISTINCT target_date AS rain_date FROM internal.forecasts) USING (rain_date)
        WHERE getvariable('date') IS NULL AND replaced_in IS NULL AND rain_mm IS NOT NULL
            AND (getvariable('district') IS NULL OR area = getvariable('district'))
    )
);

-- A gauge is in the district that its file named. Where that does not settle it, its position does.
CREATE OR REPLACE MACRO internal.asked_gauges() AS TABLE
WITH asked AS (
    FROM internal.areas WHERE internal.is_asked(area_set, area)
),
tiles AS (
    SELECT tile_row, tile_column FROM internal.area_tiles AS tiles
    JOIN asked ON asked.stored_set = tiles.area_set AND asked.area = tiles.area
),
districts AS (
    SELECT area FROM asked WHERE area_set LIKE 'districts-%'
    UNION ALL
    SELECT area FROM internal.areas
    WHERE area_set = 'districts-41' AND division IN (SELECT area FROM asked WHERE area_set = 'divisions')
),
cut_down AS (
    SELECT area FROM internal.areas WHERE stored_set = 'districts-41'
    INTERSECT
    SELECT area FROM internal.areas WHERE area_set = 'districts-33'
)
FROM gauge_rain WHERE internal.asked_set() = 'districts-33'
    AND (getvariable('district') IS NULL OR district_33 = getvariable('district'))
UNION ALL
FROM gauge_rain WHERE internal.asked_set() <> 'districts-33' AND CASE
    WHEN internal.asked_set() IN ('districts-41', 'divisions')
        AND (latitude IS NULL OR district NOT IN (FROM cut_down))
        THEN district IN (FROM districts)
    WHEN internal.asked_set() = 'districts-41' AND getvariable('district') IS NULL THEN true
    ELSE (floor(latitude * 16)::INTEGER, floor(longitude * 16)::INTEGER) IN (SELECT (tile_row, tile_column) FROM tiles)
END;
