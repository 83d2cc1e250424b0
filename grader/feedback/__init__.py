"""Puts what the judge has seen into words. It imports neither pytest nor Hypothesis."""
