"""From the syntax tree of a script to machine code.

`shapes` and `code` are what the translator knows and what it writes. The translator itself is one class, built up in
this order, each module adding to the one before: `values`, `operators`, `loops`, `calls`, `expressions`, `statements`,
`stops`. `program` runs it, and `llvm` prints the result.
"""
