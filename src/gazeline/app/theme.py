"""The colours of every window."""

# Mid-dark rather than black: the screen is often the only light on the face.
BACKDROP, PANEL, EDGE = "#2b333f", "#11161d", "#7f8ca0"
INK, SOFT_INK, ACCENT, MARKER = "#ffffff", "#cfd8e3", "#ffd23f", "#ff2d2d"
FILLING, GOOD, ALARM = "#27497c", "#0b5d46", "#a11d21"
TONES = {"plain": PANEL, "on": GOOD, "alarm": ALARM}
TONES |= {"grey": "#8a8f98", "blue": "#1558e0", "green": "#16a34a"}
STYLE = f"""
QWidget {{ background: {BACKDROP}; color: {INK}; font-size: 16px; }}
QComboBox, QLineEdit, QSpinBox, QPlainTextEdit {{
    background: {PANEL}; border: 1px solid {EDGE}; padding: 5px; min-width: 130px;
}}
QPushButton {{
    background: {PANEL}; border: 1px solid {EDGE}; border-radius: 6px;
    font-weight: bold; padding: 14px 8px;
}}
QPushButton:hover {{ background: {FILLING}; }}
QPushButton:default {{ background: {ACCENT}; color: {PANEL}; }}
"""
