"""Small groups of numbers, as plain tuples."""

Pair = tuple[float, float]
Triple = tuple[float, float, float]

Point = tuple[float, float]
"""x to the right and y down; in screen pixels, unless the name says otherwise."""
