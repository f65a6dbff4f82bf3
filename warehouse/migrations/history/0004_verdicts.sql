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
