# What the stand-in gives for Slicer's files that only package and describe an extension.
