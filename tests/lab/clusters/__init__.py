"""Builds clusters in the lab as each installer does, over plain HTTP. No code here is shared with the product."""
