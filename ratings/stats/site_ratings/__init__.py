"""The spread of skills from the ratings that came with the matches, which rest on the games outside the pool too."""
