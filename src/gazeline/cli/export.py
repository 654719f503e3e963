"""gazeline export"""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from gazeline.cli.common import ForceOption, SetupOption, say
from gazeline.core.files import check_output
from gazeline.recording.markers import markers_path
from gazeline.recording.one_person import OnePerson
from gazeline.recording.provenance import read_provenance
from gazeline.recording.recorded import Recording
from gazeline.signals.trust import Doubt, left_out_text

RecordingArgument = Annotated[Path, Argument(help="A gaze.csv.")]
PersonOption = Annotated[int, Option(min=0, help="Whose gaze counts; 0 is the user.")]


def say_done(output: Path, samples: OnePerson) -> None:
    if read_provenance(samples.path).was_cut_short:
        say("The run that made this recording was cut short, or is still going.")
    if left_out := left_out_text(samples.doubts):
        say(left_out)
    if not samples.doubts[None] and samples.doubts[Doubt.STRANGER]:
        say(f"Person {samples.person} has no gaze. {samples.choices()}")
    say(f"Wrote {output}")


def export(
    recording: RecordingArgument,
    to: Annotated[
        Literal["bids", "openface", "events"],
        Option(help="events lists fixations, saccades and blinks."),
    ],
    output: Annotated[
        Path, Option("--output", "-o", help="A CSV file or, for BIDS, the dataset's folder.")
    ],
    subject: Annotated[str, Option("--subject", "--sub")] = "01",
    task: str = "gaze",
    person: PersonOption = 0,
    setup: SetupOption = None,
    force: ForceOption = False,
) -> None:
    """Convert a recording for other tools."""
    from gazeline.recording.bids import export_bids
    from gazeline.recording.events_csv import write_events
    from gazeline.recording.openface import export_openface

    samples = OnePerson(recording, person, gaze_only=to != "openface")
    if to == "bids":
        known = read_provenance(recording, setup).for_person(person)
        output = export_bids(Recording.of(samples), known, output, subject, task, force)
    else:
        check_output(output, [recording, markers_path(recording), setup], force)
        if to == "events":
            write_events(Recording.of(samples).events, output)
        else:
            export_openface(samples, output)
    say_done(output, samples)
