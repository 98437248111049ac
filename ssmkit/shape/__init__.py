"""Procrustes alignment, the PCA shape model and its figures of merit."""
