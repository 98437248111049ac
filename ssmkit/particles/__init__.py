"""Entropy-based correspondence (Cates 2007; Hontani 2010, section 2.2)."""

from ssmkit.particles.correspondence import Particles, correspond

__all__ = ["Particles", "correspond"]
