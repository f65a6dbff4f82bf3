"""Rain days, IMD's classes, normals, and the readings that every stage shares."""
