"""What all commands share: the checking of arguments, names of games, dates, seeds and threads, and progress."""
