# The folder `data` is installed as `ratings_data`. This tells mypy, which goes by the names of folders.
from data.catalogue import *  # noqa: F403
