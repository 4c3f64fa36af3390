"""Rating platforms: one module each, over one HTTP layer.

None has been tried live. These parts are tested on replies that were recorded from the real sites:

- Lichess: a leaderboard, a user's games, and the PGN of a user's export served as a dump.
- Chess.com: leaderboards and their headers, the list of archives, and one month of standard games.
- FIDE: excerpts of the text lists of 2001 to 2004, 2012 and 2014.
- Online-Go.com: two games of 2019.
- Board Game Arena: single ranking rows, an error, finished tables, robots.txt, exported lists and the game list as CSV.

All else is tested only on replies made up in the shape that the site documents or its clients expect. For PlayStrategy
and Lidraughts, that shape was read from their server code.
"""
