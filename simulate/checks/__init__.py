"""What `ratings check` tries on a game, whether it is built in, a user's own or OpenSpiel's.

`review` runs everything. `oversights` reads a file's text, as for a rule that is never used. `conformance` tests what
any game needs in order to be played. `hidden_information` tests `conceal` and `resample`: on the sample that `deals`
draws, with `odds` for whether fresh deals are fair, and `leaks` for what a seat's view gives away. `messages` has the
wording that they share.
"""
