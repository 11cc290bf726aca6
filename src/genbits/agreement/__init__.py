"""Generalization capacity: the bits of a solution that repeat between two noisy instances."""
