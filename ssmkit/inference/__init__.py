"""Point-based surface fitting by belief propagation (Hontani and Watanabe 2010)."""
