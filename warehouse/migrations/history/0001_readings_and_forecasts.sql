-- Nothing here is ever deleted. Every change belongs to a batch, and a row that gives way to a
-- newer one records the batch that replaced it, so any past state can be read back.
-- There are no keys: DuckDB holds their indexes in memory and they slow every append.
-- Instants are IST.

CREATE TABLE internal.batches (
    batch_id INTEGER NOT NULL,
    stored_at TIMESTAMP NOT NULL,
    kind VARCHAR NOT NULL,  -- file, fetch, check, withdrawal or forecasts
    name VARCHAR NOT NULL,
    digest VARCHAR,
    source VARCHAR,
    first_date DATE,
    last_date DATE,
    withdrawn_in INTEGER
);

-- What the quality checks set aside.
CREATE TABLE internal.findings (
    batch_id INTEGER NOT NULL,
    rule VARCHAR NOT NULL,
    detail VARCHAR NOT NULL
);

CREATE TABLE internal.districts (
    district VARCHAR NOT NULL,
    hindi_name VARCHAR NOT NULL,
    subdivision VARCHAR NOT NULL,
    division VARCHAR NOT NULL,
    area_km2 DOUBLE NOT NULL
);

-- What each batch said of each district.
CREATE TABLE internal.district_readings (
    district VARCHAR NOT NULL,
    rain_date DATE NOT NULL,
    rain_mm DOUBLE CHECK (rain_mm BETWEEN 0 AND 10000),
    normal_mm DOUBLE,
    source VARCHAR NOT NULL,
    batch_id INTEGER NOT NULL
);

-- The best of those readings.
CREATE TABLE internal.district_figures (
    district VARCHAR NOT NULL,
    rain_date DATE NOT NULL,
    rain_mm DOUBLE,
    normal_mm DOUBLE NOT NULL,
    source VARCHAR NOT NULL,
    batch_id INTEGER NOT NULL,
    replaced_in INTEGER
);

-- What each batch said of the regional field: a little-endian 16-bit count of 0.1 mm for each of
-- the 357 cells, south to north and west to east, with -1 for missing.
CREATE TABLE internal.field_readings (
    rain_date DATE NOT NULL,
    cells BLOB NOT NULL,
    source VARCHAR NOT NULL,
    batch_id INTEGER NOT NULL
);

CREATE TABLE internal.forecasts (
    district VARCHAR NOT NULL,
    issue_date DATE NOT NULL,
    target_date DATE NOT NULL,
    lead_days INTEGER NOT NULL,
    model VARCHAR NOT NULL,
    model_version VARCHAR NOT NULL,
    kind VARCHAR NOT NULL,
    revision INTEGER NOT NULL,
    is_official BOOLEAN NOT NULL,
    delay_days INTEGER,
    newest_reading_date DATE,
    is_climatological BOOLEAN NOT NULL,
    in_training BOOLEAN NOT NULL,
    forecast_mm DOUBLE NOT NULL CHECK (forecast_mm BETWEEN 0 AND 10000),
    median_mm DOUBLE,
    low_mm DOUBLE,
    high_mm DOUBLE,
    p_rainy DOUBLE,
    p_moderate DOUBLE,
    p_heavy DOUBLE,
    intensity VARCHAR NOT NULL,
    batch_id INTEGER NOT NULL,
    replaced_in INTEGER
);

-- One row for each run that made a day's forecast. Its reports show the warehouse as of its batch.
CREATE TABLE internal.issues (
    issue_date DATE NOT NULL,
    kind VARCHAR NOT NULL,
    revision INTEGER NOT NULL,
    batch_id INTEGER NOT NULL,
    made_at TIMESTAMP NOT NULL,
    official_model VARCHAR NOT NULL,
    model_version VARCHAR NOT NULL,
    delay_days INTEGER NOT NULL,
    usual_delay_days INTEGER NOT NULL,
    notices VARCHAR[] NOT NULL
);

-- Backtest scores, one number a row.
CREATE TABLE internal.scores (
    level VARCHAR NOT NULL,
    first_date DATE NOT NULL,
    last_date DATE NOT NULL,
    delay_days INTEGER NOT NULL,
    model VARCHAR NOT NULL,
    model_version VARCHAR NOT NULL,
    lead_days INTEGER NOT NULL,
    scope VARCHAR NOT NULL,
    measure VARCHAR NOT NULL,
    value DOUBLE,
    batch_id INTEGER NOT NULL,
    replaced_in INTEGER
);
