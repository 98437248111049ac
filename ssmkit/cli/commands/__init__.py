"""One command a module: its summary as the docstring, `add_options`, and `run`.

`run` gives the exit code. It imports the engine itself, so that --help does not wait for NumPy.
"""
