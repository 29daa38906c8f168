"""Holdout accuracy of a preset on a folder of CSV files, through the command line.

The folder, or --tables, has a tables.yaml that names each file's label, and may give overrides and a log loss to beat:

    telco_churn.csv: {label: Churn, overrides: [], reference: 0.4249}

Split 0 holds out each data row i with crc32(str(i)) % 4 == 0. Splits 1 to 3 hold out the other remainders.
"""

import argparse
import tempfile
import zlib
from pathlib import Path
from statistics import geometric_mean, mean

import yaml
from timing import sparksweep


def divided(file, header, split, folder):
    lines = [line for line in file.read_bytes().splitlines() if line.strip()]
    names, rows = (lines[:1], lines[1:]) if header else ([], lines)
    for name, held_out in (("train.csv", False), ("test.csv", True)):
        part = [row for i, row in enumerate(rows) if (zlib.crc32(str(i).encode()) % 4 == split) == held_out]
        (folder / name).write_bytes(b"\n".join([*names, *part, b""]))


def measure(file, entry, split, overrides):
    own = entry.get("overrides", [])
    headless = [override for override in own if override == "data.header=false"]
    with tempfile.TemporaryDirectory() as work:
        folder = Path(work)
        divided(file, not headless, split, folder)
        trained = sparksweep(folder, "train", "data.path=train.csv", f"data.label={entry['label']}", *own, *overrides)
        scored = sparksweep(
            folder, "predict", f"model_uri={trained.model_uri}", "input=test.csv", "output=out.csv", *headless
        )
    return scored.figure(": accuracy"), scored.figure("log_loss"), trained.seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("overrides", nargs="*", default=["experiment=auto"])
    parser.add_argument("--tables", type=Path)
    parser.add_argument("--splits", type=int, nargs="+", default=[0], choices=range(4))
    asked = parser.parse_args()
    listed = asked.tables or asked.folder / "tables.yaml"
    entries = yaml.safe_load((listed if listed.exists() else Path(__file__).with_name("tables.yaml")).read_text())
    results, ratios = [], []
    for name, entry in entries.items():
        for split in asked.splits if (asked.folder / name).exists() else ():
            results.append(measure(asked.folder / name, entry, split, asked.overrides))
            accuracy, loss, seconds = results[-1]
            ratio = [loss / entry["reference"]] if split == 0 and "reference" in entry else []
            ratios += ratio
            print(
                f"{name} split {split}: accuracy {accuracy:.4f}, log loss {loss:.4f}, {seconds:.1f} s",
                *(f"ratio {r:.3f}" for r in ratio),
                flush=True,
            )
    print(f"mean accuracy {mean(r[0] for r in results):.4f}, mean time {mean(r[2] for r in results):.1f} s")
    if ratios:
        print(f"geometric mean of the log loss ratios {geometric_mean(ratios):.3f}")


if __name__ == "__main__":
    main()
