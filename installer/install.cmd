@echo off
rem Installs Saliency Studio for this user on Windows. See --help.
where py >nul 2>nul
if errorlevel 1 (python "%~dp0install.py" %*) else (py -3 "%~dp0install.py" %*)
if errorlevel 9009 echo Saliency Studio needs Python 3.11 or newer. Install it, and run this again.
if "%~1"=="" pause
