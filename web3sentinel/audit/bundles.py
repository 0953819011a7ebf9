"""Write each screen's evidence into the run's folder."""

import json
from dataclasses import asdict
from pathlib import Path

from web3sentinel.audit.evidence import Evidence
from web3sentinel.records.atomic import write_atomically
from web3sentinel.records.credentials import hidden
from web3sentinel.records.report import ScreenAudit


def write_bundle(evidence: Evidence, out: Path, number: int) -> ScreenAudit:
    stem = f"evidence/{number:03}"
    record = ScreenAudit(route=evidence.route, state=evidence.state, evidence=f"{stem}.json")
    (out / stem).parent.mkdir(exist_ok=True)
    record.screenshots = {view: f"{stem}-{view}.jpg" for view in evidence.pictures}
    bundle = {
        "route": evidence.route,
        "state": evidence.state,
        "steps": [step.model_dump(mode="json") for step in evidence.steps],
        "screenshots": record.screenshots,
        "facts": list(map(asdict, evidence.facts.values())),
    }
    # The bundle first: it is how a later run knows the pictures for ours.
    write_atomically(out / f"{stem}.json", json.dumps(hidden(bundle), indent=2) + "\n")
    for view, picture in evidence.pictures.items():
        (out / record.screenshots[view]).write_bytes(picture.jpeg)
    return record
