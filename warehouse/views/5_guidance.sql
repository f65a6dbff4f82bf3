CREATE OR REPLACE VIEW internal.guidance_history AS
SELECT runs.*, withdrawals.withdrawn_in
FROM internal.guidance_runs AS runs
LEFT JOIN (
    SELECT run_id, min(withdrawn_in) AS withdrawn_in
    FROM (SELECT run_id, unnest(made_from) AS batch_id FROM internal.guidance_runs)
    JOIN internal.batches USING (batch_id)
    WHERE withdrawn_in IS NOT NULL
    GROUP BY run_id
) AS withdrawals USING (run_id);

COMMENT ON VIEW internal.guidance_history IS 'Every run ever stored, with the batches that brought and withdrew it';

CREATE OR REPLACE VIEW guidance_runs AS
SELECT
    model, run_at, runs.first_date, runs.last_date, nullif(version, '') AS version, name AS file,
    stored_at, run_id
FROM internal.guidance_runs AS runs
JOIN internal.batches USING (batch_id)
WHERE run_id IN (
    SELECT max(run_id) FROM internal.guidance_history WHERE withdrawn_in IS NULL
    GROUP BY model, run_at
);

COMMENT ON VIEW guidance_runs IS 'The weather models'' runs that are held, without withdrawn and replaced ones';
COMMENT ON COLUMN guidance_runs.model IS 'ifs, aifs, gefs, or the name under which it was imported';
COMMENT ON COLUMN guidance_runs.run_at IS 'When the run started, UTC';
COMMENT ON COLUMN guidance_runs.first_date IS 'The first rain day that it covers';
COMMENT ON COLUMN guidance_runs.last_date IS 'The last rain day that is kept of it';
COMMENT ON COLUMN guidance_runs.version IS 'The maker''s mark, which changes with a model upgrade; NULL if it gave none';
COMMENT ON COLUMN guidance_runs.file IS 'The file or download that brought it';
COMMENT ON COLUMN guidance_runs.stored_at IS 'When it was stored, IST';
COMMENT ON COLUMN guidance_runs.run_id IS 'Rises with each run that is stored';

CREATE OR REPLACE VIEW guidance AS
SELECT model, run_at, areas.area_set, areas.area, target_date, rain_mm::DOUBLE AS rain_mm
FROM internal.guidance_means AS means
JOIN guidance_runs USING (run_id)
JOIN internal.areas ON areas.stored_set = means.area_set AND areas.area = means.area;

COMMENT ON VIEW guidance IS 'What each weather model''s run gave each area, uncalibrated; these are forecasts, not readings';
COMMENT ON COLUMN guidance.model IS 'ifs, aifs, gefs, or the name under which it was imported';
COMMENT ON COLUMN guidance.run_at IS 'When the run started, UTC';
COMMENT ON COLUMN guidance.area_set IS 'As in areas';
COMMENT ON COLUMN guidance.area IS 'As in areas';
COMMENT ON COLUMN guidance.target_date IS 'The 24 hours that end at 08:30 IST on this date';
COMMENT ON COLUMN guidance.rain_mm IS 'Area average; NULL if the run covers less than half of the area';
