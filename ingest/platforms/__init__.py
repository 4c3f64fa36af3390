"""Rating platforms: one module each, over one HTTP layer."""
