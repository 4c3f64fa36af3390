"""The study, comparisons of measures, and the reports that are written from the database."""
