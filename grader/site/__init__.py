"""`grader site`: a static site on which pupils practise, with the judge in their browser."""
