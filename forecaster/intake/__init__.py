"""From bytes to readings or guidance: feeds, grids, tables, the inbox and the simulator."""
