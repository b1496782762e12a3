"""Writes MPI's headers and language bindings from the API table.

table.py, kinds.py and constants.py read the description. c.py and fortran.py list the files that
each language gets, and the modules named after them write the parts.
"""
