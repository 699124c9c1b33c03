"""The steps of action.yml, as `python -m volo_computeruse.report.action STEP`. Inputs arrive in the environment."""
