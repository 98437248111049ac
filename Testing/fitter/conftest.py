from importlib.util import find_spec

if find_spec("slicer_core"):  # without it, each test file skips itself
    from fitter.fixtures import checker, fitted_once, marks_of, small_model, user  # noqa: F401
