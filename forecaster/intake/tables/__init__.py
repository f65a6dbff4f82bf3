"""Offices' tables of rain, from bytes to checked readings.

text or workbooks -> sheets -> layouts -> body -> timing, labels and placing -> entries -> readings.
"""

from forecaster.intake.tables.district_table import DistrictTable, read_district_table

__all__ = ["DistrictTable", "read_district_table"]
