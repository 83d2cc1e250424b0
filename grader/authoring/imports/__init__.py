"""Brings a teacher's own material in: notebooks, statements, starters, other tools' sources."""
