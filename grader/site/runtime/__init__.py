"""What runs in the browser: the judge in one Pyodide, and the pupil's code in another."""
