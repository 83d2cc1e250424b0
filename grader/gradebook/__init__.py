"""The one table of pupils by assignment. Every report is a view of it, and works out no mark."""
