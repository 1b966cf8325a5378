"""Running the stages as a workflow: what each depends on, and what is out of date."""
