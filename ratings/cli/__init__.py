"""The command line. A command is a few lines around one call of the Python API."""
