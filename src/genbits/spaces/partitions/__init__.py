"""Partitions of objects: how fine a one repeats, and whether its clusters are separate groups."""
