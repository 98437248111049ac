"""SSMBuilder's logic, which needs no widget, and its panels, one a file."""
