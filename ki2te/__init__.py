"""What is learnt from the store: vectors, models, explanations, and their faces."""
