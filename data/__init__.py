"""The tables that ship with the package: published figures, game names and the catalogue of measures."""
