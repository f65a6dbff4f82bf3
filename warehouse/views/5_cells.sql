-- Each cell is packed as a little-endian 16-bit count of 0.1 mm, with -1 for missing.
CREATE OR REPLACE MACRO internal.unpacked_mm(packed, position) AS
    nullif(('0x' || hex(packed[2 * position + 2:2 * position + 2]) || hex(packed[2 * position + 1:2 * position + 1]))::INTEGER, 65535) / 10;

CREATE OR REPLACE VIEW cell_rain AS
WITH stored AS (
    SELECT 'window' AS layer, * FROM internal.window_readings
    UNION ALL
    SELECT 'field', * FROM internal.field_readings
),
newest AS (
    SELECT layer, rain_date, source, arg_max(cells, batch_id) AS packed
    FROM stored SEMI JOIN internal.counting_batches USING (batch_id)
    GROUP BY ALL
),
withheld AS (
    SELECT layer, rain_date, source, flatten(list(cells)) AS positions
    FROM internal.withheld_cells WHERE replaced_in IS NULL
    GROUP BY ALL
)
SELECT
    CASE WHEN layer = 'window' THEN 0.25 ELSE 1 END::DOUBLE AS step_degrees, latitude, longitude, rain_date,
    CASE WHEN list_contains(positions, position) THEN NULL ELSE internal.unpacked_mm(packed, position) END AS rain_mm,
    source
FROM newest
LEFT JOIN withheld USING (layer, rain_date, source)
JOIN internal.cell_centres USING (layer);

COMMENT ON VIEW cell_rain IS 'The stored grid cells: the newest reading from each source for each cell and rain day';
COMMENT ON COLUMN cell_rain.step_degrees IS '0.25: the window of 21-32 N and 68-80 E, as it came; 1: all India, as it came or averaged from a finer source';
COMMENT ON COLUMN cell_rain.latitude IS 'Of the cell''s centre, degrees north';
COMMENT ON COLUMN cell_rain.longitude IS 'Of the cell''s centre, degrees east';
COMMENT ON COLUMN cell_rain.rain_date IS 'The 24 hours that end at 08:30 IST on this date';
COMMENT ON COLUMN cell_rain.rain_mm IS 'To 0.1 mm; NULL if missing, outside India or not believed';
COMMENT ON COLUMN cell_rain.source IS 'As in district_rain; a day can have both a provisional and a final grid';
