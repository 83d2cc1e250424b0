"""`grader verify`: can an exercise's checks be trusted?"""
