CREATE OR REPLACE VIEW district_rain AS
SELECT area AS district, rain_date, rain_mm, normal_mm, source
FROM internal.area_figures
WHERE replaced_in IS NULL AND area_set = 'districts-33';

COMMENT ON VIEW district_rain IS 'One figure per district and rain day, from the best source that has one; no row if no source reported on the day';
COMMENT ON COLUMN district_rain.district IS 'IMD''s spelling, in title case';
COMMENT ON COLUMN district_rain.rain_date IS 'The 24 hours that end at 08:30 IST on this date';
COMMENT ON COLUMN district_rain.rain_mm IS 'District average; NULL if missing, unconfirmed or set aside';
COMMENT ON COLUMN district_rain.normal_mm IS 'IMD''s daily normal where it supplied one, else a smooth curve through its monthly normals';
COMMENT ON COLUMN district_rain.source IS 'Best first: gauges, imd_district, imd_grid_final, imd_grid_provisional, office_district, imd_grid_1deg, gauges_few; simulated in the demo';

CREATE OR REPLACE VIEW area_rain AS
SELECT areas.area_set, areas.area, rain_date, rain_mm, wettest_cell_mm, normal_mm, source
FROM internal.area_figures AS figures
JOIN internal.areas ON areas.stored_set = figures.area_set AND areas.area = figures.area
WHERE replaced_in IS NULL;

COMMENT ON VIEW area_rain IS 'As district_rain, for every area of every set';
COMMENT ON COLUMN area_rain.area_set IS 'As in areas';
COMMENT ON COLUMN area_rain.area IS 'As in areas';
COMMENT ON COLUMN area_rain.rain_date IS 'The 24 hours that end at 08:30 IST on this date';
COMMENT ON COLUMN area_rain.rain_mm IS 'Area average; NULL if missing, unconfirmed or set aside';
COMMENT ON COLUMN area_rain.wettest_cell_mm IS 'The wettest 0.25 degree cell with a quarter of its land in the area, or its main cell; NULL without that grid';
COMMENT ON COLUMN area_rain.normal_mm IS 'IMD''s normal for its districts; elsewhere a smooth curve through the 1951-2022 monthly means of its grid';
COMMENT ON COLUMN area_rain.source IS 'As in district_rain, or district_figures: estimated from the districts that it lies in';

CREATE OR REPLACE VIEW district_readings AS
SELECT
    area AS district, readings.rain_date,
    CASE WHEN verdict IS DISTINCT FROM 'set aside' THEN readings.rain_mm END AS rain_mm,
    readings.source, name AS file, stored_at, withdrawn_in IS NOT NULL AS is_withdrawn, verdict
FROM internal.area_readings AS readings
JOIN internal.batches USING (batch_id)
LEFT JOIN (FROM internal.verdicts WHERE replaced_in IS NULL AND gauge_id IS NULL) AS verdicts
    ON verdicts.rain_date = readings.rain_date AND verdicts.source = readings.source
    AND verdicts.district = readings.area AND verdicts.rain_mm = readings.rain_mm
WHERE area_set = 'districts-33';

COMMENT ON VIEW district_readings IS 'Every district figure ever received, corrected and outranked ones included';
COMMENT ON COLUMN district_readings.district IS 'IMD''s spelling, in title case';
COMMENT ON COLUMN district_readings.rain_date IS 'The 24 hours that end at 08:30 IST on this date';
COMMENT ON COLUMN district_readings.rain_mm IS 'District average; NULL if missing or set aside';
COMMENT ON COLUMN district_readings.source IS 'As in district_rain';
COMMENT ON COLUMN district_readings.file IS 'The file or download that brought it';
COMMENT ON COLUMN district_readings.stored_at IS 'When it was stored, IST; within a source the newest wins';
COMMENT ON COLUMN district_readings.is_withdrawn IS 'The file was withdrawn, so the figure no longer counts';
COMMENT ON COLUMN district_readings.verdict IS 'As in doubted_readings; NULL unless the figure is in doubt now';

CREATE OR REPLACE VIEW imports AS
SELECT
    batch_id AS import_id, name AS file, coalesce(batches.source, runs.source) AS source,
    coalesce(batches.first_date, runs.first_date) AS first_date,
    coalesce(batches.last_date, runs.last_date) AS last_date, stored_at,
    withdrawn_in IS NOT NULL AS is_withdrawn
FROM internal.batches
LEFT JOIN (
    SELECT batch_id, 'guidance' AS source, min(first_date) AS first_date, max(last_date) AS last_date
    FROM (SELECT unnest(made_from) AS batch_id, first_date, last_date FROM internal.guidance_runs)
    GROUP BY batch_id
) AS runs USING (batch_id)
WHERE kind IN ('file', 'fetch');

COMMENT ON VIEW imports IS 'Every file and download that brought readings or guidance';
COMMENT ON COLUMN imports.import_id IS 'Rises with each change to the warehouse';
COMMENT ON COLUMN imports.file IS 'The file''s name, without its folder';
COMMENT ON COLUMN imports.source IS 'As in district_rain, or guidance';
COMMENT ON COLUMN imports.first_date IS 'Its earliest rain day';
COMMENT ON COLUMN imports.last_date IS 'Its latest rain day';
COMMENT ON COLUMN imports.stored_at IS 'When it was stored, IST';
COMMENT ON COLUMN imports.is_withdrawn IS 'What it brought no longer counts';

CREATE OR REPLACE VIEW quality_findings AS
SELECT name AS file, first_date, last_date, rule, detail
FROM internal.findings
JOIN internal.batches USING (batch_id)
WHERE withdrawn_in IS NULL
UNION ALL
SELECT
    arg_max(name, batch_id), arg_max(first_date, batch_id), arg_max(last_date, batch_id), rule, why
FROM (
    SELECT
        source, rule, why, min(rain_date) AS since,
        -- A remark on a year's cells is dated on its first day.
        max(CASE WHEN rain_mm IS NULL THEN make_date(year(rain_date), 12, 31) ELSE rain_date END) AS until
    FROM internal.verdicts
    WHERE replaced_in IS NULL AND verdict = 'set aside' AND extent IN ('day', 'year')
    GROUP BY source, rule, why, CASE WHEN extent = 'day' THEN rain_date END
) AS found
JOIN internal.batches
    ON batches.source = found.source AND first_date <= until AND since <= last_date
WHERE withdrawn_in IS NULL
GROUP BY found.source, rule, why, since;

COMMENT ON VIEW quality_findings IS 'Years, days and cells that the quality checks set aside';
COMMENT ON COLUMN quality_findings.file IS 'The file that failed the check';
COMMENT ON COLUMN quality_findings.first_date IS 'The file''s earliest rain day';
COMMENT ON COLUMN quality_findings.last_date IS 'The file''s latest rain day';
COMMENT ON COLUMN quality_findings.rule IS 'The check';
COMMENT ON COLUMN quality_findings.detail IS 'What was found, in words';

CREATE OR REPLACE VIEW snapshot_info AS
SELECT max(stored_at) AS changed_at, (SELECT max(version) FROM internal.migrations) AS format_version
FROM internal.batches;

COMMENT ON VIEW snapshot_info IS 'How fresh the snapshot that you have open is';
COMMENT ON COLUMN snapshot_info.changed_at IS 'The time of its newest change, IST; reconnect to see a later one';
COMMENT ON COLUMN snapshot_info.format_version IS 'The number of its last migration';

CREATE OR REPLACE VIEW internal.counting_batches AS
FROM internal.batches WHERE withdrawn_in IS NULL;

COMMENT ON VIEW internal.counting_batches IS 'The batches that have not been withdrawn';
