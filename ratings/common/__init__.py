"""What all commands share: checking arguments, seeds and threads, and progress."""
