"""A module for each network design."""
