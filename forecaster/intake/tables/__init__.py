"""Offices' tables of rain, in three steps that `readings` runs over a whole file.

1. `cells` turns bytes into sheets of text.
2. `reshape` turns each table that `headers` finds into a long one, with a row for each amount.
3. `validate` gives each row a time (`timing`) and a place (`placing`), and sets aside what is not
   one day's measured rain (`meaning`, `totals`).

`vocabulary`, `titles`, `dates` and `values` know how people write those things. To teach the reader
a heading or a remark, add it to vocabulary.toml.
"""
