"""Rendered eyes with exact labels, from a deformable eye region (Wood et al., 2016).

Lengths are millimetres from the left eyeball's centre: x to the person's left, y down, and the
face looking along -z. A right eye is rendered as a left one in a mirrored world.
"""
