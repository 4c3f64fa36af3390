"""Cards for a game file: `from ratings.kit import deck`. The deck keeps the cards, hides them and deals them afresh."""

from simulate.games._shared.deck import BODY, DOWN, STOCK, TABLE, card_game, cards, lacks, offer, put, size

__all__ = ["BODY", "DOWN", "STOCK", "TABLE", "card_game", "cards", "lacks", "offer", "put", "size"]
