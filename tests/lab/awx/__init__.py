"""AWX does not run here. This has its collection, a stand-in for its API, and jobs run as it runs them."""
