"""Hands a study to other tools, and opens their shape models."""
