"""Recordings, their file format and redaction."""
