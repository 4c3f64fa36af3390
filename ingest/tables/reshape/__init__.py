"""Making a flat table of something else: nested records, the logs of apps, or the result of a query."""
