"""What marks the questions that are not simply answered: starter code, and tests to write."""
