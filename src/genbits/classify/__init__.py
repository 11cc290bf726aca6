"""Classifiers with guarantees."""
