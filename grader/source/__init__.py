"""What can be read from code without running it. The standard library only, from Python 3.10."""
