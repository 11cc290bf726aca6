@echo off
rem scripts/setup for cmd and PowerShell. Where python only opens the Store, the launcher py finds the real one.
setlocal
if not defined PYTHON (
    set PYTHON=python
    python -c "" 2>nul
    if errorlevel 1 set PYTHON=py
)
"%PYTHON%" "%~dp0environment.py" %*
