"""gazeline export and gazeline report"""

import csv
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from gazeline.cli.common import ForceOption, SetupOption, say
from gazeline.files import check_output, replacing
from gazeline.outputs.gaze_csv import cells, read_rows
from gazeline.outputs.recording import read_provenance
from gazeline.outputs.session import Session

Recording = Annotated[Path, Argument(help="A gaze.csv.")]


def write_events(session: Session, path: Path) -> None:
    with replacing(path) as draft, draft.open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["kind", "start_s", "duration_s", "x_px", "y_px", "amplitude_deg"])
        for event in session.events:
            amplitude = "" if event.amplitude_deg is None else f"{event.amplitude_deg:.2f}"
            writer.writerow(
                [
                    event.kind,
                    *cells((event.start_s, event.duration_s), 2, 4),
                    *cells(event.screen_px, 2, 1),
                    amplitude,
                ]
            )


def export(
    recording: Recording,
    to: Annotated[
        Literal["bids", "openface", "events"],
        Option(help="events lists fixations, saccades and blinks."),
    ],
    output: Annotated[
        Path, Option("--output", "-o", help="A CSV file or, for BIDS, the dataset's folder.")
    ],
    subject: Annotated[str, Option("--subject", "--sub")] = "01",
    task: str = "gaze",
    setup: SetupOption = None,
    force: ForceOption = False,
) -> None:
    """Convert a recording for other tools."""
    from gazeline.outputs.bids import export_bids
    from gazeline.outputs.openface import export_openface

    if to == "bids":
        output = export_bids(
            Session.read(recording), read_provenance(recording, setup), output, subject, task, force
        )
    else:
        check_output(output, [recording, setup], force)
        if to == "events":
            write_events(Session.read(recording), output)
        else:
            export_openface((sample for sample, _ in read_rows(recording)), output)
    say(f"Wrote {output}")


def report(
    recording: Recording,
    output: Annotated[Path, Option("--output", "-o")] = Path("report.html"),
    stimulus: Annotated[Path | None, Option(help="A picture of what filled the screen.")] = None,
    areas: Annotated[
        Path | None, Option(help="A CSV of name,x_px,y_px,width_px,height_px.")
    ] = None,
    setup: SetupOption = None,
    force: ForceOption = False,
) -> None:
    """Write one HTML page: heat map, scan path, areas of interest and data quality."""
    from gazeline.outputs.measures import read_areas
    from gazeline.outputs.report import write_report
    from gazeline.sources.stills import read_picture

    check_output(output, [recording, stimulus, areas, setup], force)
    picture = read_picture(stimulus) if stimulus else None
    listed = read_areas(areas) if areas else []
    write_report(
        output,
        recording.name,
        Session.read(recording),
        read_provenance(recording, setup),
        picture,
        listed,
    )
    say(f"Wrote {output}")
