"""The study folder, and the stages that fill it."""
