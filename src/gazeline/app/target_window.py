"""The window of `serve.target_process`. Each line of input is a place, and gets a line in reply."""

from gazeline.app import desktop
from gazeline.app.running import show_while
from gazeline.app.window import Window
from gazeline.core.processes import private_stream
from gazeline.interact.view import Target, View, page


def draw_targets() -> None:
    monitor = desktop.monitor_named(None)
    width, height = size_px = desktop.describe(monitor).size_px

    def step(line: bytes) -> View:
        x, y = map(float, line.split())
        print("shown", flush=True)
        return page().plus(Target((x * width, y * height)))

    window = Window(monitor, size_px, overlay=False)
    print("ready", flush=True)
    show_while(window, private_stream(0, "rb"), step)


if __name__ == "__main__":
    draw_targets()
