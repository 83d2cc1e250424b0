"""Inputs of our own, made from the teacher's. They put questions, and take no point."""
