"""Starting the pointer at login, by the file that each desktop looks for."""

import os
import plistlib
import re
import sys
from pathlib import Path

import platformdirs

from gazeline.core.files import data_folder

ARGUMENTS = ["-m", "gazeline", "point"]


def entry() -> Path:
    if sys.platform == "win32":
        return Path(
            os.environ["APPDATA"], "Microsoft/Windows/Start Menu/Programs/Startup/Gazeline.cmd"
        )
    if sys.platform == "darwin":
        return Path.home() / "Library/LaunchAgents/gazeline.pointer.plist"
    return platformdirs.user_config_path() / "autostart/gazeline.desktop"


def content(python: str, platform: str) -> bytes:
    if platform == "win32":
        escaped = python.replace("%", "%%")
        return (
            f'@chcp 65001 >nul\r\n@start "Gazeline" /min "{escaped}" {" ".join(ARGUMENTS)}\r\n'
        ).encode()
    if platform == "darwin":
        return plistlib.dumps(
            {
                "Label": "gazeline.pointer",
                "ProgramArguments": [python, *ARGUMENTS],
                "RunAtLoad": True,
                "StandardErrorPath": str(data_folder() / "pointer.log"),
            }
        )
    # A desktop entry's Exec is unescaped twice: as a string, then as a command line.
    quoted = re.sub(r'(["`$\\])', r"\\\1", python).replace("\\", "\\\\").replace("%", "%%")
    command = f'"{quoted}" {" ".join(ARGUMENTS)}'
    return f"[Desktop Entry]\nType=Application\nName=Gazeline\nExec={command}\n".encode()


def is_on() -> bool:
    return entry().exists()


def turn(on: bool) -> None:
    if on:
        entry().parent.mkdir(parents=True, exist_ok=True)
        data_folder().mkdir(parents=True, exist_ok=True)  # for the log
        entry().write_bytes(content(sys.executable, sys.platform))
    else:
        entry().unlink(missing_ok=True)
