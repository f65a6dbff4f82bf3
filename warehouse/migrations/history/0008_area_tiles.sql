-- The tiles of 1/16 degree that lie mostly in each area, by which queries place a gauge in it.
-- Renewed with the list of areas.
CREATE TABLE internal.area_tiles (
    area_set VARCHAR NOT NULL,
    area VARCHAR NOT NULL,
    tile_row INTEGER NOT NULL,
    tile_column INTEGER NOT NULL
);
