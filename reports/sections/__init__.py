"""The sections of the report, one module each. Its `section(findings)` says only what the rows bear out."""
