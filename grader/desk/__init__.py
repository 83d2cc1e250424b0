"""`grader open`: the teacher's whole job in a browser, served to this machine alone."""
