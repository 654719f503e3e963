"""Readers that turn datasets, as distributed, into one kind of record."""
