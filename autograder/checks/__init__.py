"""The judge: declarations, observing, comparing, diagnosing and cards. It knows no course."""
