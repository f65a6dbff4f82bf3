-- Gauge readings are only ever appended. Of a gauge's readings for one day, the newest whose batch
-- is not withdrawn stands. District averages and the field are made from them in batches of the
-- kind 'gauges'.

-- A gauge as a file described it. One gauge has several sites if its coordinates were corrected.
CREATE TABLE internal.gauge_sites (
    site_id INTEGER NOT NULL,
    district VARCHAR NOT NULL,
    name VARCHAR NOT NULL,
    code VARCHAR NOT NULL,
    latitude DOUBLE,
    longitude DOUBLE,
    is_misplaced BOOLEAN NOT NULL,
    gauge_id INTEGER NOT NULL,
    batch_id INTEGER NOT NULL
);

-- In date order within a batch, so that reading a span of days skips the rest of the table.
CREATE TABLE internal.gauge_readings (
    gauge_id INTEGER NOT NULL,
    site_id INTEGER NOT NULL,
    rain_date DATE NOT NULL,
    rain_mm DECIMAL(9, 3) NOT NULL,
    batch_id INTEGER NOT NULL
);

-- Telemetry is kept by the hour, because one rain day's hours may come in two files.
CREATE TABLE internal.gauge_hours (
    gauge_id INTEGER NOT NULL,
    site_id INTEGER NOT NULL,
    rain_date DATE NOT NULL,
    ended_at TIMESTAMP NOT NULL,
    lists_dry_hours BOOLEAN NOT NULL,  -- its file has zeros, so it is not one of wet hours alone
    rain_mm DECIMAL(9, 3) NOT NULL,
    batch_id INTEGER NOT NULL
);

-- The standing readings that are not 'ok'.
CREATE TABLE internal.gauge_flags (
    gauge_id INTEGER NOT NULL,
    rain_date DATE NOT NULL,
    quality VARCHAR NOT NULL,
    batch_id INTEGER NOT NULL,
    replaced_in INTEGER
);

-- Cells of office files that were not loaded, as they were written.
CREATE TABLE internal.rejected_rows (
    sheet VARCHAR NOT NULL,
    row_number INTEGER NOT NULL,
    place VARCHAR NOT NULL,
    rain_date DATE,
    value VARCHAR NOT NULL,
    reason VARCHAR NOT NULL,
    detail VARCHAR NOT NULL,
    batch_id INTEGER NOT NULL
);
