"""Training and fitting as jobs: files, workers and the public `ParticleModel`."""
