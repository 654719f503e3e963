"""Starting the pointer, or Talk, at login, by the file that each desktop looks for."""

import os
import plistlib
import re
import sys
from pathlib import Path

import platformdirs

from gazeline.core.files import data_folder


def entry() -> Path:
    if sys.platform == "win32":
        return Path(
            os.environ["APPDATA"], "Microsoft/Windows/Start Menu/Programs/Startup/Gazeline.cmd"
        )
    if sys.platform == "darwin":
        return Path.home() / "Library/LaunchAgents/gazeline.pointer.plist"
    return platformdirs.user_config_path() / "autostart/gazeline.desktop"


def content(python: str, platform: str, command: str = "point") -> bytes:
    arguments = ["-m", "gazeline", command]
    if platform == "win32":
        escaped = python.replace("%", "%%")
        return (
            f'@chcp 65001 >nul\r\n@start "Gazeline" /min "{escaped}" {" ".join(arguments)}\r\n'
        ).encode()
    if platform == "darwin":
        return plistlib.dumps(
            {
                "Label": "gazeline.pointer",
                "ProgramArguments": [python, *arguments],
                "RunAtLoad": True,
                "StandardErrorPath": str(data_folder() / "pointer.log"),
            }
        )
    # A desktop entry's Exec is unescaped twice: as a string, then as a command line.
    quoted = re.sub(r'(["`$\\])', r"\\\1", python).replace("\\", "\\\\").replace("%", "%%")
    line = f'"{quoted}" {" ".join(arguments)}'
    return f"[Desktop Entry]\nType=Application\nName=Gazeline\nExec={line}\n".encode()


def is_on() -> bool:
    return entry().exists()


def turn(on: bool, command: str = "point") -> None:
    """There is one entry, since the pointer and Talk cannot share the camera."""
    if on:
        entry().parent.mkdir(parents=True, exist_ok=True)
        data_folder().mkdir(parents=True, exist_ok=True)  # for the log
        entry().write_bytes(content(sys.executable, sys.platform, command))
    else:
        entry().unlink(missing_ok=True)
