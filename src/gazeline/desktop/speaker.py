"""One sentence's speech, as a process of its own: the system's engines can hang, or crash.

It prints the voices as a line of JSON, reads one request, and speaks it. It is run by its path and
imports nothing of Gazeline's, to start quickly.
"""

import json
import queue
import sys


def main() -> None:
    import pyttsx3

    engine = pyttsx3.init()
    voices = [
        {"id": voice.id, "name": voice.name, "languages": [str(one) for one in voice.languages]}
        for voice in engine.getProperty("voices")
    ]
    print(json.dumps(voices), flush=True)
    if line := sys.stdin.readline():
        request = json.loads(line)
        if request["voice"]:
            engine.setProperty("voice", request["voice"])
        engine.setProperty("rate", request["rate_wpm"])
        endings: queue.SimpleQueue[bool] = queue.SimpleQueue()
        engine.connect("finished-utterance", lambda name, completed: endings.put(True))
        engine.connect("error", lambda name, exception: endings.put(False))
        engine.say(request["text"])
        engine.runAndWait()
        sys.exit(0 if endings.get() else 1)  # with espeak, runAndWait does not wait


if __name__ == "__main__":
    main()
