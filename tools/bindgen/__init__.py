"""Writes MPI's headers and language bindings from the API table.

table.py, kinds.py and constants.py read the description. c.py and fortran.py list the files that
each language gets, and the modules named after them write the parts.

It keeps to Python 3.6, which is what enterprise Linux 7 and 8 have.
"""
