"""Those who listen to a run. They decide nothing."""
