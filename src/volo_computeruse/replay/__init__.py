"""Answering an agent from a recording."""
