"""Tasks, runs, the judge and the verdict."""
