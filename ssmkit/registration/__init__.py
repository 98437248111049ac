"""Intensity-based registration and the unbiased mean image."""
