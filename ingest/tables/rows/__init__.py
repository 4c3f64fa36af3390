"""Converting the rows of a table into batches, by a reading that is already chosen."""
