@echo off
rem scripts/test for cmd and PowerShell.
setlocal
set PYTHONUTF8=1
cd /d "%~dp0.."
call scripts\setup.cmd torch,dev
if errorlevel 1 exit /b 1
.venv\Scripts\python.exe -m pytest --quiet --numprocesses 2 %*
