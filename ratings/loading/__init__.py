"""Loading files and platforms into pools."""
