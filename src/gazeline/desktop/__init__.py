"""The desktop's pointer and keys, on X11, Wayland, Windows and macOS."""
