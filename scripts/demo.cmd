@echo off
rem scripts/demo for cmd and PowerShell.
call "%~dp0setup.cmd" torch
if errorlevel 1 exit /b 1
"%~dp0..\.venv\Scripts\genbits.exe" demo %*
