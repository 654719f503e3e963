"""A module for each command. Each imports its work late, so that commands start quickly."""
