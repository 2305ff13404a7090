"""Train the adapter, set its thresholds on what ships, and write both into the package."""

import argparse
import sys
from pathlib import Path

import msgspec
import numpy as np

from ai_psychosis.detect.model import release

from .data import load
from .thresholds import choose

parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
parser.add_argument("corpus", type=Path)
parser.add_argument("--thresholds-only", action="store_true", help="keep the adapter as it is")
arguments = parser.parse_args()
if not (arguments.corpus / "flags.jsonl").is_file():
    sys.exit(f"{arguments.corpus} holds no corpus. Name its folder: make train CORPUS=DIR")

if not arguments.thresholds_only:
    from .runs import trained

    np.savez(release.ENGLISH.adapter, **trained(*load(arguments.corpus)))
chosen = msgspec.json.format(msgspec.json.encode(choose(arguments.corpus)))
Path(release.ENGLISH.path("thresholds.json")).write_bytes(chosen + b"\n")
print("Wrote the model. Run `make eval`, and bring the figures in the docs up to date.")
