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

-- A digest of the views and the shipped areas, which are renewed whenever a release changes them.
CREATE TABLE internal.definitions (digest VARCHAR NOT NULL);

-- The next three tables are what the views look up. They are renewed with the list of areas.

-- A period's normal includes the days of which no source spoke.
CREATE TABLE internal.area_normals (
    area_set VARCHAR NOT NULL,
    area VARCHAR NOT NULL,
    month TINYINT NOT NULL,
    day TINYINT NOT NULL,
    normal_mm DOUBLE NOT NULL,
    grid_bias DOUBLE NOT NULL  -- the area's normal over what the 1 degree grid usually reads there
);

-- Where each packed cell of field_readings and window_readings lies.
CREATE TABLE internal.cell_centres (
    layer VARCHAR NOT NULL,  -- field or window
    position INTEGER NOT NULL,  -- in the packed row, from 0
    latitude DOUBLE NOT NULL,
    longitude DOUBLE NOT NULL
);

-- The tiles of 1/16 degree that lie mostly in each area, by which queries place a gauge in it.
CREATE TABLE internal.area_tiles (
    area_set VARCHAR NOT NULL,
    area VARCHAR NOT NULL,
    tile_row INTEGER NOT NULL,
    tile_column INTEGER NOT NULL
);

-- Weather models' forecasts. Their batches have no span of rain days, as they alter no reading.

-- Of several rows for one model and start, the newest that has not been withdrawn stands.
CREATE TABLE internal.guidance_runs (
    run_id INTEGER NOT NULL,
    model VARCHAR NOT NULL,
    run_at TIMESTAMP NOT NULL,  -- UTC
    first_date DATE NOT NULL,
    last_date DATE NOT NULL,
    version VARCHAR NOT NULL,
    cells BLOB NOT NULL,  -- the days, each packed as in window_readings, compressed with zlib
    batch_id INTEGER NOT NULL,
    -- A run may come as a file for each step, and is withdrawn with any of them.
    made_from INTEGER[] NOT NULL
);

-- Each run's area means. They follow from the cells, and are renewed when a set of areas is.
CREATE TABLE internal.guidance_means (
    run_id INTEGER NOT NULL,
    area_set VARCHAR NOT NULL,
    area VARCHAR NOT NULL,
    target_date DATE NOT NULL,
    rain_mm DECIMAL(6, 2)
);

-- Why a forecast was made: 'routine', 'graver' or 'request'. Release 0.1.0 mailed every revision to
-- everyone, as a routine forecast is.
ALTER TABLE internal.issues ADD cause VARCHAR DEFAULT 'routine';

-- Readings are stored as they came. One that has no standing verdict here is believed.
CREATE TABLE internal.verdicts (
    rain_date DATE NOT NULL,
    source VARCHAR NOT NULL,
    district VARCHAR,  -- NULL for cells outside the state, and for a remark on the source
    gauge_id INTEGER,
    rain_mm DOUBLE,  -- NULL for a remark on the source
    verdict VARCHAR NOT NULL,  -- unconfirmed or set aside
    rule VARCHAR NOT NULL,
    extent VARCHAR NOT NULL,  -- what was judged as one: reading, district, day or year
    why VARCHAR NOT NULL,
    batch_id INTEGER NOT NULL,
    replaced_in INTEGER
);

-- The cells of field_readings and window_readings that are not believed.
CREATE TABLE internal.withheld_cells (
    rain_date DATE NOT NULL,
    source VARCHAR NOT NULL,
    layer VARCHAR NOT NULL,  -- field or window
    cells INTEGER[] NOT NULL,  -- positions in the packed row, from 0
    batch_id INTEGER NOT NULL,
    replaced_in INTEGER
);

-- What the operator confirmed or rejected. A ruling holds only while the reading has this amount.
CREATE TABLE internal.rulings (
    rain_date DATE NOT NULL,
    source VARCHAR NOT NULL,
    district VARCHAR,
    gauge_id INTEGER,
    rain_mm DOUBLE NOT NULL,
    is_confirmed BOOLEAN NOT NULL,
    batch_id INTEGER NOT NULL,
    replaced_in INTEGER
);

-- Everything stored is judged afresh, so the zeros that release 0.1.0 blanked count again from the
-- batch that settles this upgrade.
UPDATE internal.batches SET withdrawn_in = (SELECT max(batch_id) + 1 FROM internal.batches)
WHERE kind = 'check' AND withdrawn_in IS NULL;

-- Rain days whose readings must be judged and ranked again. That also gives new areas their past.
CREATE TABLE internal.unsettled AS
SELECT min(first_date) AS first_date, max(last_date) AS last_date FROM internal.batches
HAVING min(first_date) IS NOT NULL;
