"""The logic and the panels of ParticleNBPRegistration."""
