"""From an outline to a template surface, and from a warped surface to the image's edges."""
