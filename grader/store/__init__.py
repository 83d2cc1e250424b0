"""The results folder: a saved run, the teacher's own marks, and the reports made from both."""

RUN = "grader-run.json"
