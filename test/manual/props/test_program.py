"""Stands for the reader's own tests."""

import os


def test_it_is_a_rank():
    assert os.environ["RINGMPI_SIZE"] == "2"
