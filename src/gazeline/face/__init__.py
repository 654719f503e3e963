"""Finding and following a face: detection, mesh, head pose, eyelids."""
