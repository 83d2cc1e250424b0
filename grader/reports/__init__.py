"""Everything that is made from a `Run`: each report is a small function of the records."""
