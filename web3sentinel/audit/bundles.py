"""Write each screen's evidence into the run's folder."""

import json
from dataclasses import asdict
from pathlib import Path

from web3sentinel.audit.evidence import Evidence
from web3sentinel.records.atomic import write_atomically
from web3sentinel.records.report import ScreenAudit


def write_bundle(evidence: Evidence, out: Path, number: int) -> ScreenAudit:
    stem = f"evidence/{number:03}"
    record = ScreenAudit(route=evidence.route, state=evidence.state, evidence=f"{stem}.json")
    (out / stem).parent.mkdir(exist_ok=True)
    for view, picture in evidence.pictures.items():
        record.screenshots[view] = f"{stem}-{view}.jpg"
        (out / record.screenshots[view]).write_bytes(picture.jpeg)
    bundle = {
        "route": evidence.route,
        "state": evidence.state,
        "steps": [step.model_dump(mode="json") for step in evidence.steps],
        "screenshots": record.screenshots,
        "facts": list(map(asdict, evidence.facts.values())),
    }
    write_atomically(out / f"{stem}.json", json.dumps(bundle, indent=2) + "\n")
    return record
