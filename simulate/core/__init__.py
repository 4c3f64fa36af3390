"""What a game and an agent are, and the steps of play between them.

Start with `game` and `agent`. `rules` turns a game into the form that kernels take, `turns` asks a player for its move,
and `position` steps through a game from Python. All chance comes from `rng`.
"""
