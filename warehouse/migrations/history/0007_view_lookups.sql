-- What the views look up. Both tables are renewed with the list of areas.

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
