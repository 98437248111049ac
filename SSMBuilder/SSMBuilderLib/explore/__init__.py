"""Looking at a shape model, and asking it questions."""
