@echo off
rem scripts/test for cmd and PowerShell.
setlocal
cd /d "%~dp0.."
call scripts\setup.cmd torch,dev
if errorlevel 1 exit /b 1
.venv\Scripts\python.exe -m pytest --quiet --numprocesses 2 %*
