"""Installs each package as its users would."""
