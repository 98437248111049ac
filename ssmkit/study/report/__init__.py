"""report.html: one self-contained page, made without a display."""

from ssmkit.study.report.stage import make_report

__all__ = ["make_report"]
