"""Whether the eyes are open, blinking or hidden: in one frame, and over time."""
