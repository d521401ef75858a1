"""The subscribers to a run's events. They decide nothing."""
