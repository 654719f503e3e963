"""Finding and following faces: detection, mesh, head pose, likeness."""
