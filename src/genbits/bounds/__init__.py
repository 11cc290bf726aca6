"""Generalization bounds as plain functions. docs/bounds.md states each one with its assumptions."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
