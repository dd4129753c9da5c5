"""AWX's real collection, a stand-in for its API, and jobs run as it runs them. tests/live_awx uses a real AWX."""
