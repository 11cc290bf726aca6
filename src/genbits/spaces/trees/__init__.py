"""Spanning trees. Where a graph has several parts, "tree" means a forest with a tree in each."""
