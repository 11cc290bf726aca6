"""Figures, and one self-contained HTML page for each result."""
