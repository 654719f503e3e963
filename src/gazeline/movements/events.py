"""A person's fixations, saccades and blinks, from a stream of samples."""

from collections.abc import Iterable, Iterator

from gazeline.face.track import USER
from gazeline.signals.fixations import Event, EventDetector
from gazeline.signals.trust import Doubt, believed, doubt_about
from gazeline.tracking.sample import Sample


def find_events(samples: Iterable[Sample], person: int = USER) -> Iterator[Event]:
    """Each event as it ends. Other people's samples are passed over."""
    detector = EventDetector()
    for sample in samples:
        doubt = doubt_about(sample, person)
        if doubt is not Doubt.STRANGER:
            yield from detector.update(believed(sample, doubt))
    yield from detector.finish()
