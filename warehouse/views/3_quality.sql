CREATE OR REPLACE VIEW doubted_readings AS
SELECT rain_date, source, verdicts.district, gauge, rain_mm, verdict, rule, why
FROM internal.verdicts
LEFT JOIN internal.gauge_names USING (gauge_id)
WHERE replaced_in IS NULL AND rain_mm IS NOT NULL;

COMMENT ON VIEW doubted_readings IS 'Readings that are kept but not believed, and so are in no figure; faulty gauges are in gauge_rain';
COMMENT ON COLUMN doubted_readings.rain_date IS 'The 24 hours that end at 08:30 IST on this date';
COMMENT ON COLUMN doubted_readings.source IS 'As in district_rain';
COMMENT ON COLUMN doubted_readings.district IS 'One of the 33, or a new district where the source tells no other; NULL for a grid''s cells outside the state';
COMMENT ON COLUMN doubted_readings.gauge IS 'As in gauge_rain; NULL for other sources';
COMMENT ON COLUMN doubted_readings.rain_mm IS 'As it came: the gauge''s amount, the district''s average, or the wettest of the cells outside';
COMMENT ON COLUMN doubted_readings.verdict IS 'unconfirmed (it may be true) or set aside (it is false)';
COMMENT ON COLUMN doubted_readings.rule IS 'The check that doubted it, or rejected if the operator did';
COMMENT ON COLUMN doubted_readings.why IS 'What was found, in words';

CREATE OR REPLACE VIEW rulings AS
SELECT
    rain_date, ruled.source, ruled.district, gauge, rain_mm,
    CASE WHEN is_confirmed THEN 'confirmed' ELSE 'rejected' END AS ruling, stored_at AS ruled_at,
    replaced_in IS NOT NULL AS is_undone
FROM internal.rulings AS ruled
JOIN internal.batches USING (batch_id)
LEFT JOIN internal.gauge_names USING (gauge_id);

COMMENT ON VIEW rulings IS 'Every reading that the operator confirmed or rejected';
COMMENT ON COLUMN rulings.rain_date IS 'As in doubted_readings';
COMMENT ON COLUMN rulings.source IS 'As in doubted_readings';
COMMENT ON COLUMN rulings.district IS 'As in doubted_readings';
COMMENT ON COLUMN rulings.gauge IS 'As in doubted_readings';
COMMENT ON COLUMN rulings.rain_mm IS 'The amount that was ruled on; a corrected reading is judged afresh';
COMMENT ON COLUMN rulings.ruling IS 'confirmed or rejected';
COMMENT ON COLUMN rulings.ruled_at IS 'When, IST';
COMMENT ON COLUMN rulings.is_undone IS 'It was taken back, or a later ruling took its place';

-- A source's whole day may be sent again and be false. What it last sent that was believed then
-- goes on standing, and this gives its batch.
CREATE OR REPLACE MACRO internal.earlier_days(since, until) AS TABLE
WITH verdicts AS (FROM internal.verdicts WHERE rain_date BETWEEN since AND until),
spoilt AS (
    SELECT source, rain_date FROM verdicts
    WHERE replaced_in IS NULL AND extent = 'day' AND gauge_id IS NULL
    EXCEPT SELECT source, rain_date FROM internal.rulings WHERE replaced_in IS NULL AND is_confirmed
),
sent AS (
    SELECT
        days.source, rain_date, batch_id,
        lead(batch_id) OVER in_turn AS next_batch,
        -- What one command brought was never judged apart.
        lead(stored_at) OVER in_turn > stored_at AS was_judged
    FROM (
        SELECT DISTINCT source, rain_date, batch_id FROM internal.area_readings
        SEMI JOIN spoilt USING (source, rain_date) WHERE rain_date BETWEEN since AND until
    ) AS days
    JOIN internal.counting_batches USING (batch_id)
    WINDOW in_turn AS (PARTITION BY days.source, rain_date ORDER BY batch_id)
)
SELECT source, rain_date, max(batch_id) AS last_batch
FROM sent
ANTI JOIN verdicts
    ON verdicts.source = sent.source AND verdicts.rain_date = sent.rain_date
    AND verdicts.batch_id < next_batch AND coalesce(replaced_in, next_batch) >= next_batch
WHERE was_judged
    AND next_batch > (SELECT coalesce(max(batch_id), 0) FROM internal.batches WHERE kind = 'upgrade')
GROUP BY ALL;
