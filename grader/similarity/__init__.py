"""Which copies are unusually alike. It reads the workers' traits, and never a copy's code."""
