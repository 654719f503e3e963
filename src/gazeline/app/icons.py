"""Line icons, as SVG paths on a square of 24."""

from functools import cache

from PySide6.QtSvg import QSvgRenderer

MOUSE = '<rect x="6" y="2.5" width="12" height="19" rx="6"/><path d="M12 2.5v8M6 10.5h12"/>'
LEFT_BUTTON = '<path fill="COLOUR" d="M12 2.5v8H6v-2a6 6 0 0 1 6-6z"/>'
STAR = 'd="M12 2l3 7 7 .6-5.4 4.8L18.2 22 12 18l-6.2 4 1.6-7.6L2 9.6 9 9z"'
BIN = '<path d="M3 6h18M9 6V3h6v3M5 6l1 15h12l1-15M10 10v7M14 10v7"/>'
SHAPES = {
    "left": MOUSE + LEFT_BUTTON,
    "right": MOUSE + '<path fill="COLOUR" d="M12 2.5v8h6v-2a6 6 0 0 0-6-6z"/>',
    "double": MOUSE + LEFT_BUTTON + '<path d="M3.5 8a8 8 0 0 1 2-5M1 7a10 10 0 0 1 2-5.5"/>',
    "drag": '<path d="M12 2v20M2 12h20M9 5l3-3 3 3M9 19l3 3 3-3M5 9l-3 3 3 3M19 9l3 3-3 3"/>',
    "keep": '<path d="M4 12V9a3 3 0 0 1 3-3h13l-3-3m3 3-3 3"/>'
    '<path d="M20 12v3a3 3 0 0 1-3 3H4l3 3m-3-3 3-3"/>',
    "scroll": '<path d="M12 3v18M7 8l5-5 5 5M7 16l5 5 5-5"/>',
    "pause": '<path stroke-width="3.5" d="M8 5v14M16 5v14"/>',
    "resume": '<path fill="COLOUR" d="M7 4l13 8-13 8z"/>',
    "settings": '<path d="M3 6h18M3 12h18M3 18h18"/>'
    '<path stroke-width="3" d="M8 4v4M16 10v4M10 16v4"/>',
    "close": '<path d="M5 5l14 14M19 5 5 19"/>',
    "recentre": '<circle cx="12" cy="12" r="7"/><path d="M12 1v7M12 16v7M1 12h7M16 12h7"/>',
    "recalibrate": "".join(
        f'<circle cx="{x}" cy="{y}" r="1.2" fill="COLOUR"/>'
        for x in (3, 9, 15, 21)
        for y in (5, 12, 19)
    ),
    "menu": '<path d="M4 6h16M4 12h16M4 18h16"/>',
    "talk": '<path d="M3 4h18v12H11l-5 5v-5H3z"/>',
    "speak": '<path d="M3 9h4l5-5v16l-5-5H3zM16 9a4 4 0 0 1 0 6M18.5 6a8 8 0 0 1 0 12"/>',
    "call": '<path d="M4 18h16l-2-3v-5a6 6 0 0 0-12 0v5zM10 21h4M12 2v2"/>',
    "keyboard": '<rect x="2" y="6" width="20" height="12" rx="2"/>'
    '<path d="M6 10h1M11.5 10h1M17 10h1M7 14h10"/>',
    "keys": '<path d="M20 5v7a2 2 0 0 1-2 2H5M9 10l-4 4 4 4"/>',
    "undo": '<path d="M9 4 4 9l5 5M4 9h10a6 6 0 0 1 0 12h-3"/>',
    "spell": '<path d="M2 19 7 5l5 14M4 14h6M15 5v14h4a4 4 0 0 0 0-8h-4"/>',
    "send": '<path d="M22 2 2 10l8 4 4 8zM22 2 10 14"/>',
    "home": '<path d="M2 12 12 3l10 9M5 10v11h14V10"/>',
    "recent": '<circle cx="12" cy="12" r="9"/><path d="M12 7v5l4 2"/>',
    "private": '<path d="M5 11h14v10H5zM8 11V7a4 4 0 0 1 8 0v4"/>',
    "erase": BIN,
    "clear": BIN,
    "no": '<path stroke-width="2.6" d="M5 5l14 14M19 5 5 19"/>',
    "more": '<path d="M5 5l7 7-7 7M12 5l7 7-7 7"/>',
    "yes": '<path stroke-width="2.6" d="M3 13l6 6L21 6"/>',
    "star": f'<path fill="COLOUR" {STAR}/>',
    "practice": f"<path {STAR}/>",
    "up": '<path stroke-width="3" d="M4 16l8-8 8 8"/>',
    "down": '<path stroke-width="3" d="M4 8l8 8 8-8"/>',
}


@cache
def icon(name: str, colour: str) -> QSvgRenderer | None:
    if name not in SHAPES:
        return None
    svg = (
        '<svg viewBox="0 0 24 24"><g fill="none" stroke="COLOUR" stroke-width="1.6" '
        f'stroke-linecap="round" stroke-linejoin="round">{SHAPES[name]}</g></svg>'
    )
    return QSvgRenderer(svg.replace("COLOUR", colour).encode())
