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
