"""The code that is translated together with each script. It is written in the Python that scripts may use.

Python never runs it. What cannot be said in that Python is in `primitives`, which the translator itself supplies.
"""
