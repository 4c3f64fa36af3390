"""Reading a table of any shape, whatever format it came in.

A table is known by three names on its way to the database:

1. A `Grid` is the whole table, as text under a header. The readers of the formats make it, with the help of `reshape`
   for nested documents and for `--query`.
2. A `Sample` is the top of a grid, with the user's flags. Every decision about the table is made on the sample alone.
3. A `Reading` names the table's shape and the columns that play each role.

`shapes.SHAPES` lists the shapes in the order in which they propose readings, and `vocabulary` holds every word that
they know in a header. `judge` converts the sample by each reading and tests what would be stored. The first sound
reading is used, and `rows` converts the whole grid by it. If there is none, `advice` tries likely flags and queries on
the sample, and the error offers those that proved sound. `read.read_table` runs these steps.
"""
