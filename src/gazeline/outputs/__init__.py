"""A module for each file format or protocol that samples go to."""
