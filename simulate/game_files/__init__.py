"""A designer's own game, from one Python file. `docs/guide/own-game.md` is its manual.

`load` runs these steps in order. For a script, `simulate.scripts` does the second and the third.

1. `source` reads the file and runs it as a module.
2. `guards` tests the `Game` that the file builds, and wraps its rules in checks that run in every match.
3. `compiling` compiles the rules. If that fails, `lint` finds mistakes in their text, and `compile_errors` puts
   numba's messages into plain words.
4. `simulate.checks` plays random matches, once for each version of the file.
"""
