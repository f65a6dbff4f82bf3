CREATE OR REPLACE VIEW areas AS
SELECT area_set, area, area_km2, latitude, longitude, hindi_name, subdivision, division, lgd_code
FROM internal.areas;

COMMENT ON VIEW areas IS 'Every area of every set; sets overlap, so never add up across them';
COMMENT ON COLUMN areas.area_set IS 'districts-33, districts-41, divisions, catchments, or a set that the office added';
COMMENT ON COLUMN areas.area IS 'The plain name, unique within its set';
COMMENT ON COLUMN areas.area_km2 IS 'Area, measured from the boundaries';
COMMENT ON COLUMN areas.latitude IS 'Of its centre of area, degrees north';
COMMENT ON COLUMN areas.longitude IS 'Of its centre of area, degrees east';
COMMENT ON COLUMN areas.hindi_name IS 'The name in Devanagari; NULL for an office''s own areas';
COMMENT ON COLUMN areas.subdivision IS 'IMD''s subdivision that holds most of a district: East or West';
COMMENT ON COLUMN areas.division IS 'A district''s administrative division';
COMMENT ON COLUMN areas.lgd_code IS 'A district''s code in the Local Government Directory, as text';

CREATE OR REPLACE VIEW districts AS
SELECT area AS district, hindi_name, subdivision, division, area_km2
FROM internal.areas WHERE area_set = 'districts-33';

COMMENT ON VIEW districts IS 'The 33 districts; weight by area_km2 for regional averages';
COMMENT ON COLUMN districts.district IS 'IMD''s spelling, in title case';
COMMENT ON COLUMN districts.hindi_name IS 'The name in Devanagari';
COMMENT ON COLUMN districts.subdivision IS 'IMD''s subdivision: East or West';
COMMENT ON COLUMN districts.division IS 'The administrative division';
COMMENT ON COLUMN districts.area_km2 IS 'Area, measured from the boundaries';
