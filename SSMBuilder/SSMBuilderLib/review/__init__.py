"""Checking each subject's surface on its scan, and deciding on it or fixing it."""
