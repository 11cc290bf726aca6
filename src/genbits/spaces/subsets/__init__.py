"""Subsets of features: how many of those that a selector chose would it choose again?"""
