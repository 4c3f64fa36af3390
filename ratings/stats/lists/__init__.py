"""The spread of true skills behind a rating list or a histogram of ratings."""
