"""The version, kept here so that no command pays for reading package metadata."""

__version__ = "0.2.0"
