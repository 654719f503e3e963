"""Where frames come from: cameras, videos and pictures."""
