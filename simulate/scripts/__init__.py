"""Games that are written as scripts. Each becomes a `Game`, which every agent, solver and measure takes unchanged.

`plain` is what a script uses when it runs as ordinary Python. `translator` turns the same script into machine code,
together with the `library`, which is written in the Python that it takes. `machine` sizes and runs that code, `game`
puts the engine's protocol round it, and `twin` and `leaks` check it.

1. Survey. A few matches run as ordinary Python. They tell the number of seats, the kinds of cards, and whether
   anything is hidden.
2. Translate. The syntax tree becomes blocks of steps on 64-bit registers. Each variable has a *shape*, which says what
   it may hold, and passes are repeated until no shape grows.
3. Stop. A choice, a throw or a draw is a *stop*. The position holds its number and the registers that are live there.
   All other cells are 0, so equal positions have equal cells. The options are not kept: `legal` works them out again.
4. Compile. The blocks go straight to LLVM. A stop resumes in the middle of a loop, which needs a jump that Python
   lacks, and this also takes a fraction of numba's time.
5. Size. The room for each list grows until random play fits, and is then given a margin.
6. Check. Random matches run both ways. They must agree at each step in who acts, the options and the odds, and at the
   end in the payoffs. The search for variables that hold a secret is random, so it can miss one in rare positions.

To hide cards, `resample` shuffles those that a seat does not know among their piles. `conceal` deals the same cards in
sorted order, so a view depends on nothing hidden, and is still a position that the script can run on.
"""
