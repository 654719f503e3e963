"""Triangles into pixels, without perspective: an eye is tiny beside its distance."""

import numpy as np
from numba import njit

from gazeline.core.arrays import Array

FAR_MM = 40.0


@njit(cache=True, fastmath=True)
def rasterise(points: Array, values: Array, triangles: Array, width: int, height: int) -> Array:
    """For each pixel, the nearest depth, followed by the vertices' `values` blended at that spot.

    `points` are rows of column, row and depth. An empty pixel has the depth FAR_MM.
    """
    pixels = np.zeros((1 + values.shape[1], height, width), np.float32)
    pixels[0] = FAR_MM
    for a, b, c in triangles:
        ax, ay, bx, by = points[a, 0], points[a, 1], points[b, 0], points[b, 1]
        cx, cy = points[c, 0], points[c, 1]
        area = (bx - ax) * (cy - ay) - (cx - ax) * (by - ay)
        if abs(area) < 1e-9:
            continue
        left, right = max(int(min(ax, bx, cx)), 0), min(int(max(ax, bx, cx)) + 1, width)
        top, bottom = max(int(min(ay, by, cy)), 0), min(int(max(ay, by, cy)) + 1, height)
        for y in range(top, bottom):
            for x in range(left, right):
                of_b = ((x - ax) * (cy - ay) - (cx - ax) * (y - ay)) / area
                of_c = ((bx - ax) * (y - ay) - (x - ax) * (by - ay)) / area
                of_a = 1 - of_b - of_c
                depth = of_a * points[a, 2] + of_b * points[b, 2] + of_c * points[c, 2]
                if min(of_a, of_b, of_c) < -1e-5 or depth >= pixels[0, y, x]:
                    continue
                pixels[0, y, x] = depth
                for n in range(values.shape[1]):
                    blended = of_a * values[a, n] + of_b * values[b, n] + of_c * values[c, n]
                    pixels[1 + n, y, x] = blended
    return pixels


@njit(cache=True, fastmath=True)
def vertex_normals(vertices_mm: Array, triangles: Array) -> Array:
    """Unit normals, weighted by the area of the triangles around each vertex."""
    normals = np.zeros_like(vertices_mm)
    for a, b, c in triangles:
        for axis in range(3):
            i, j = (axis + 1) % 3, (axis + 2) % 3
            origin_i, origin_j = vertices_mm[a, i], vertices_mm[a, j]
            part = (vertices_mm[b, i] - origin_i) * (vertices_mm[c, j] - origin_j)
            part -= (vertices_mm[b, j] - origin_j) * (vertices_mm[c, i] - origin_i)
            for corner in (a, b, c):
                normals[corner, axis] -= part  # the triangles run clockwise
    return normals / np.sqrt((normals**2).sum(axis=1) + 1e-12).reshape(-1, 1)
