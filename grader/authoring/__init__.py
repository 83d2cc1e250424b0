"""The teacher's tools. `new.py` drafts an exercise, and `verify/` tries its checks."""
