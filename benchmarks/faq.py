"""The example FAQ on reworded and unrelated questions, beside ChatterBot, and the time to build a bot of 1,000 rows."""

import argparse
import csv
import json
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from benchmarks.common import CONCORDE, percentile, report
from concorde import Chatbot
from concorde.pipeline.files.lines import read_lines

HERE = Path(__file__).parent
DATA = HERE.parent / "data"


def build(faq: Path, out: Path) -> float:
    """The seconds from the command's launch to its exit."""
    start = time.perf_counter()
    subprocess.run(
        [*CONCORDE, "train", "chatbot", "--faq", str(faq), "--out", str(out)], check=True, capture_output=True
    )
    return time.perf_counter() - start


def ask(folder: Path, questions: list[str]) -> dict[str, Any]:
    """Each reply, and how long it took."""
    chatbot, replies, seconds = Chatbot.load(folder, device="cpu"), [], []
    for question in questions:
        start = time.perf_counter()
        replies.append(chatbot.reply(question))
        seconds.append(time.perf_counter() - start)
    return {"replies": replies, "seconds": seconds}


def score(result: dict[str, Any], wanted: list[str], answers: set[str]) -> str:
    """Right, wrong, unrelated but answered, and the median wait."""
    reworded, unrelated = result["replies"][: len(wanted)], result["replies"][len(wanted) :]
    right = sum(reply == answer for reply, answer in zip(reworded, wanted, strict=True))
    wrong, false = sum(reply in answers for reply in reworded) - right, sum(reply in answers for reply in unrelated)
    shares = right / len(wanted), wrong / len(wanted), false / len(unrelated)
    return ", ".join([*(f"{share:.1%}" for share in shares), percentile(result["seconds"], 50)])


def main() -> None:
    """Measure and print."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", metavar="PYTHON", help="an interpreter that has chatterbot installed")
    peer = parser.parse_args().peer
    with (DATA / "faq.csv").open(encoding="utf-8", newline="") as file:
        entries = list(csv.reader(file))[1:]
    reworded = [line.split("\t") for line in (HERE / "faq-reworded.tsv").read_text("utf-8").splitlines()[1:]]
    questions = [question for _, question in reworded] + (HERE / "faq-unrelated.txt").read_text("utf-8").splitlines()
    wanted, answers = [entries[int(row) - 1][1] for row, _ in reworded], {answer for _, answer in entries}
    records = [json.loads(line) for path in sorted(DATA.glob("rewordings/*.gz")) for line in read_lines(path, "ru")]
    large = [[record["question"], record["answer"]] for record in records[:1000]]
    with tempfile.TemporaryDirectory() as name:
        build(DATA / "faq.csv", (folder := Path(name)) / "shop")
        figures = {
            "Concorde: right, wrong, unrelated answered, a reply": score(
                ask(folder / "shop", questions), wanted, answers
            )
        }
        with (folder / "large.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([["question", "answer"], *large])
        built = build(folder / "large.csv", folder / "large")
        figures["Concorde, 1,000 rows: building, a reply"] = (
            f"{built:.1f} s, {percentile(ask(folder / 'large', questions[:50])['seconds'], 50)}"
        )
    if peer:

        def theirs(rows: list[list[str]], asked: list[str]) -> Any:
            job = json.dumps({"entries": rows, "questions": asked})
            return json.loads(subprocess.check_output([peer, str(HERE / "chatterbot_peer.py")], input=job, text=True))

        result = theirs(entries, questions)
        for floor in (0.0, 0.5, 0.6):
            replies = [
                reply * (sure >= floor) for reply, sure in zip(result["replies"], result["confidences"], strict=True)
            ]
            figures[f"ChatterBot, answering from confidence {floor}"] = score(
                result | {"replies": replies}, wanted, answers
            )
        result = theirs(large, questions[:50])
        figures["ChatterBot, 1,000 rows: building, a reply"] = (
            f"{result['built']:.1f} s, {percentile(result['seconds'], 50)}"
        )
    report(figures)


if __name__ == "__main__":
    main()
