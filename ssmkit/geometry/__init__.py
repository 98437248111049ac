"""Images, meshes and transforms, in LPS millimetres throughout."""
