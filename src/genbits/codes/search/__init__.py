"""Looks for the model with the smallest bound. A fault here can loosen a certificate, but never falsify one."""
