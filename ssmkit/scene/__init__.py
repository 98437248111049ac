"""What the Slicer modules share: MRML conversion, the job runner and widgets.

The engine works in LPS and MRML in RAS; this package is the one place where they meet. Readers
return world coordinates, with the node's parent transforms applied.
"""
