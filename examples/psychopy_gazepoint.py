"""PsychoPy's own Gazepoint plug-in, run against Gazeline.

gazeline serve --opengaze --record gaze.csv
python examples/psychopy_gazepoint.py [PORT]
"""

import socket
import sys

from psychopy import core, visual
from psychopy.iohub import launchHubServer

port = int(sys.argv[1]) if sys.argv[1:] else 4242
# Told "127.0.0.1", the plug-in takes the tracker's clock for its own, which only Windows shares.
address = "127.0.0.1" if sys.platform == "win32" else "127.1"
settings = {"name": "tracker", "network_settings": {"ip_address": address, "port": port}}
window = visual.Window(fullscr=True, units="pix", checkTiming=False)
io = launchHubServer(window=window, **{"eyetracker.hw.gazepoint.gp3.EyeTracker": settings})
markers = socket.create_connection(("127.0.0.1", port))


def mark(text: str) -> None:
    """The plug-in's own sendMessage fails before it sends."""
    markers.sendall(f'<SET ID="USER_DATA" VALUE="{text}" DUR="1" />\r\n'.encode())
    io.sendMessageEvent(text)


tracker = io.devices.tracker
tracker.setRecordingState(True)
start_s = core.getTime()
mark("trial 1 start")
core.wait(2, hogCPUperiod=0)
mark("trial 1 end")
end_s = core.getTime()
samples = [event for event in tracker.getEvents() if hasattr(event, "left_gaze_x")]
print(sum(start_s <= sample.time <= end_s for sample in samples), "samples fell in the trial")
tracker.setRecordingState(False)
io.quit()
window.close()
