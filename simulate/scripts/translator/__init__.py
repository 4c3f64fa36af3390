"""From the syntax tree of a script to machine code.

`shapes`, `constants` and `scopes` are what the translator knows, and `code` is what it writes. The translator itself is
one class, which these modules build up in turn: `values`, `operators`, `loops`, `variables`, `calls`, `expressions`,
`statements`, `recursion`, `intrinsics` and `stops`. `program` runs it, and `llvm` prints the result.
"""
