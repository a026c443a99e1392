"""The public API. Its verbs take what users have at hand, and hand each job to the package that does it.

A verb imports its job when it is called, since most jobs need torch, SciPy or matplotlib.
"""
