"""Games that are written as scripts. `docs/development/translator.md` says how they become a `Game`.

`plain` is what a script uses when it runs as ordinary Python. `translator` turns the same script into machine code,
together with the `library`, which is written in the Python that it takes. `machine` sizes and runs that code, `game`
puts the engine's protocol round it, and `twin` and `leaks` check it.
"""
