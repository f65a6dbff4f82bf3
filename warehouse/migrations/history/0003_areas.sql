-- Readings, figures and forecasts are of any area, not only of the 33 districts. A district that is
-- the same on both maps is stored once, under districts-33.

DROP TABLE internal.districts;

-- The shipped areas are renewed with the views; an office's own are listed as they are added.
CREATE TABLE internal.areas (
    area_set VARCHAR NOT NULL,
    area VARCHAR NOT NULL,
    stored_set VARCHAR NOT NULL,  -- the set under which its figures and forecasts are stored
    hindi_name VARCHAR,
    subdivision VARCHAR,
    division VARCHAR,
    lgd_code VARCHAR,
    area_km2 DOUBLE NOT NULL,
    latitude DOUBLE NOT NULL,
    longitude DOUBLE NOT NULL
);

-- The land of an office's own areas, as pieces in tiles of 1/16 degree.
CREATE TABLE internal.own_areas (
    area_set VARCHAR NOT NULL,
    area VARCHAR NOT NULL,
    tile_row INTEGER[] NOT NULL,
    tile_column INTEGER[] NOT NULL,
    piece_km2 DOUBLE[] NOT NULL,
    batch_id INTEGER NOT NULL,
    replaced_in INTEGER
);

ALTER TABLE internal.district_readings RENAME TO area_readings;
ALTER TABLE internal.area_readings RENAME district TO area;
ALTER TABLE internal.area_readings ADD area_set VARCHAR DEFAULT 'districts-33';

ALTER TABLE internal.district_figures RENAME TO area_figures;
ALTER TABLE internal.area_figures RENAME district TO area;
ALTER TABLE internal.area_figures ADD area_set VARCHAR DEFAULT 'districts-33';
ALTER TABLE internal.area_figures ADD wettest_cell_mm DOUBLE;

ALTER TABLE internal.forecasts RENAME district TO area;
ALTER TABLE internal.forecasts ADD area_set VARCHAR DEFAULT 'districts-33';
ALTER TABLE internal.forecasts ADD p_local_heavy DOUBLE;
ALTER TABLE internal.forecasts ADD p_wet_three_days DOUBLE;
ALTER TABLE internal.forecasts ADD headline_class VARCHAR;
ALTER TABLE internal.forecasts ADD guidance_run_at TIMESTAMP;  -- UTC

-- The district of 2023 that a gauge's file named; empty if it named one of the 33.
ALTER TABLE internal.gauge_sites ADD new_district VARCHAR DEFAULT '';

-- What each batch said of the 0.25 degree cells from 21 to 32 N and 68 to 80 E, packed as the
-- field is.
CREATE TABLE internal.window_readings (
    rain_date DATE NOT NULL,
    cells BLOB NOT NULL,
    source VARCHAR NOT NULL,
    batch_id INTEGER NOT NULL
);

-- Rain days whose figures must be worked out again. Here it gives the new areas their past.
CREATE TABLE internal.unsettled AS
SELECT min(first_date) AS first_date, max(last_date) AS last_date FROM internal.batches
HAVING min(first_date) IS NOT NULL;

-- A digest of the views and the shipped areas, which are renewed whenever a release changes them.
CREATE TABLE internal.definitions (digest VARCHAR NOT NULL);
