"""The hosts of a job, and where arrays lie on their devices."""
