"""The worker that runs a learner's code, with its wire, limits and confinement."""
