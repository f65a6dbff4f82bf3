-- Each gauge's one reading a day, as it stood after a batch. A day's own reading outranks a sum
-- of hours.
CREATE OR REPLACE MACRO internal.gauge_days(since, until, as_of) AS TABLE
WITH counting AS (
    SELECT batch_id FROM internal.batches
    WHERE batch_id <= as_of AND (withdrawn_in IS NULL OR withdrawn_in > as_of)
),
daily AS NOT MATERIALIZED (
    FROM internal.gauge_readings SEMI JOIN counting USING (batch_id)
    WHERE rain_date BETWEEN since AND until
),
hourly AS (
    SELECT DISTINCT ON (gauge_id, rain_date, ended_at) *
    FROM internal.gauge_hours SEMI JOIN counting USING (batch_id)
    WHERE rain_date BETWEEN since AND until
    ORDER BY batch_id DESC
)
SELECT gauge_id, rain_date, site_id, rain_mm::DOUBLE AS rain_mm, true AS is_whole_day, batch_id
FROM daily
-- The oldest batch corrects nothing; leaving it out makes one long record cheap to read.
ANTI JOIN (
    SELECT gauge_id, rain_date, max(batch_id) AS batch_id FROM daily
    WHERE batch_id > (SELECT min(batch_id) FROM daily) GROUP BY ALL
) AS later
    ON later.gauge_id = daily.gauge_id AND later.rain_date = daily.rain_date
    AND later.batch_id > daily.batch_id
UNION ALL
SELECT
    gauge_id, rain_date, arg_max(site_id, batch_id), sum(rain_mm)::DOUBLE,
    count(DISTINCT hour(ended_at)) = 24 AND bool_or(lists_dry_hours), max(batch_id)
FROM hourly ANTI JOIN daily USING (gauge_id, rain_date)
GROUP BY gauge_id, rain_date;

-- A gauge keeps the name it first came with. Namesakes in one district also show their codes.
CREATE OR REPLACE VIEW internal.gauge_names AS
WITH named AS (
    SELECT
        gauge_id, district,
        arg_min(nullif(gauge_sites.name, ''), (withdrawn_in IS NOT NULL, site_id)) AS name,
        arg_min(nullif(code, ''), site_id) AS code,
        arg_max(nullif(new_district, ''), (withdrawn_in IS NULL, site_id)) AS new_district,
        bool_or(withdrawn_in IS NULL) AS is_in_use
    FROM internal.gauge_sites JOIN internal.batches USING (batch_id)
    GROUP BY gauge_id, district
)
SELECT
    gauge_id, district, code,
    CASE
        WHEN name IS NULL THEN code
        WHEN count(*) FILTER (is_in_use) OVER (PARTITION BY district, name) > 1
            THEN concat(name, ' (' || code || ')')
        ELSE name
    END AS gauge,
    new_district AS filed_under
FROM named;

COMMENT ON VIEW internal.gauge_names IS 'One name for each gauge';
COMMENT ON COLUMN internal.gauge_names.gauge_id IS 'The gauge''s number in this warehouse';
COMMENT ON COLUMN internal.gauge_names.district IS 'One of the 33, where the gauge''s file tells which';
COMMENT ON COLUMN internal.gauge_names.code IS 'As in gauge_rain';
COMMENT ON COLUMN internal.gauge_names.gauge IS 'As in gauge_rain';
COMMENT ON COLUMN internal.gauge_names.filed_under IS 'The district of 2023 that its file named, if any';

CREATE OR REPLACE VIEW gauge_rain AS
SELECT
    gauge, coalesce(nullif(new_district, ''), names.district) AS district,
    rain_date, rain_mm, coalesce(quality, 'ok') AS quality,
    names.code, latitude, longitude, batches.name AS file,
    nullif(names.district, new_district) AS district_33
FROM internal.gauge_days(DATE '0001-01-01', DATE '9999-12-31', 2147483647) AS days
LEFT JOIN (FROM internal.gauge_flags WHERE replaced_in IS NULL) USING (gauge_id, rain_date)
JOIN internal.gauge_names AS names USING (gauge_id)
JOIN internal.gauge_sites USING (site_id)
JOIN internal.batches ON batches.batch_id = days.batch_id;

COMMENT ON VIEW gauge_rain IS 'One reading per gauge and rain day; a day without a reading has no row';
COMMENT ON COLUMN gauge_rain.gauge IS 'Its name, or its code if it has no name; unique only within a district';
COMMENT ON COLUMN gauge_rain.district IS 'As its file gave it, on either map; a district cancelled in 2024 reads as its parent';
COMMENT ON COLUMN gauge_rain.district_33 IS 'Which of the 33 it lies in; NULL if its file does not tell';
COMMENT ON COLUMN gauge_rain.rain_date IS 'The 24 hours that end at 08:30 IST on this date';
COMMENT ON COLUMN gauge_rain.rain_mm IS 'As read, even when flagged; a trace is 0';
COMMENT ON COLUMN gauge_rain.quality IS 'ok, or why it is kept out of district figures: stuck, misplaced (coordinates outside the district), incomplete (telemetry that lacks hours or lists only wet ones), or spike, unconfirmed or rejected, which doubted_readings explains';
COMMENT ON COLUMN gauge_rain.code IS 'The office''s code for the gauge, as text; NULL if no file gave one';
COMMENT ON COLUMN gauge_rain.latitude IS 'Degrees north; NULL if no file gave it';
COMMENT ON COLUMN gauge_rain.longitude IS 'Degrees east; NULL if no file gave it';
COMMENT ON COLUMN gauge_rain.file IS 'The newest file that gave this reading';

CREATE OR REPLACE VIEW gauge_readings AS
SELECT
    gauge, coalesce(nullif(new_district, ''), names.district) AS district, rain_date, ended_at,
    rain_mm::DOUBLE AS rain_mm,
    name AS file, stored_at, withdrawn_in IS NOT NULL AS is_withdrawn
FROM (FROM internal.gauge_readings UNION ALL BY NAME FROM internal.gauge_hours)
JOIN internal.gauge_names AS names USING (gauge_id)
JOIN (SELECT site_id, new_district FROM internal.gauge_sites) USING (site_id)
JOIN internal.batches USING (batch_id);

COMMENT ON VIEW gauge_readings IS 'Every gauge reading ever loaded, corrected and withdrawn ones included';
COMMENT ON COLUMN gauge_readings.gauge IS 'As in gauge_rain';
COMMENT ON COLUMN gauge_readings.district IS 'As in gauge_rain';
COMMENT ON COLUMN gauge_readings.rain_date IS 'The rain day that it belongs to';
COMMENT ON COLUMN gauge_readings.ended_at IS 'The end of an hour of telemetry, IST; NULL for a whole day''s reading';
COMMENT ON COLUMN gauge_readings.rain_mm IS 'The day''s or the hour''s rain';
COMMENT ON COLUMN gauge_readings.file IS 'The file that brought it';
COMMENT ON COLUMN gauge_readings.stored_at IS 'When it was stored, IST; the newest wins';
COMMENT ON COLUMN gauge_readings.is_withdrawn IS 'The file was withdrawn, so the reading no longer counts';

CREATE OR REPLACE VIEW rejected_rows AS
SELECT
    name AS file, nullif(sheet, '') AS sheet, row_number, place, rain_date, value, reason, detail,
    stored_at
FROM internal.rejected_rows
JOIN internal.batches USING (batch_id)
WHERE withdrawn_in IS NULL;

COMMENT ON VIEW rejected_rows IS 'Readings in office files that were set aside and not loaded';
COMMENT ON COLUMN rejected_rows.file IS 'The file''s name, without its folder';
COMMENT ON COLUMN rejected_rows.sheet IS 'The sheet of a workbook; NULL for other files';
COMMENT ON COLUMN rejected_rows.row_number IS 'The row as a spreadsheet numbers it, titles and header included';
COMMENT ON COLUMN rejected_rows.place IS 'The gauge and district as written';
COMMENT ON COLUMN rejected_rows.rain_date IS 'NULL if the date could not be read';
COMMENT ON COLUMN rejected_rows.value IS 'The amount as written';
COMMENT ON COLUMN rejected_rows.reason IS 'negative, impossible, future date, conflict, false zero, unreadable amount, unreadable date, unknown place or extra cells';
COMMENT ON COLUMN rejected_rows.detail IS 'What is wrong, in words';
COMMENT ON COLUMN rejected_rows.stored_at IS 'When the file was imported, IST';
