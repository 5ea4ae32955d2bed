"""Launch, reply time and memory of `concorde chat`, and the throughput of the line commands."""

import argparse
import statistics
import subprocess
import time

from benchmarks.common import CONCORDE, MESSAGES, megabytes, messages, percentile, report


def converse(device: str, lines: list[str]) -> tuple[list[float], float]:
    """The wait for each reply, the first one counted from launch, and the memory at the end."""
    waits, since = [], time.perf_counter()
    command = [*CONCORDE, "chat", "--device", device]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as chat:
        assert chat.stdin is not None and chat.stdout is not None
        for line in lines:
            print(line, file=chat.stdin, flush=True)
            assert chat.stdout.readline().strip()
            waits.append(-since + (since := time.perf_counter()))
        return waits, megabytes(chat.pid)


def timed(arguments: list[str], lines: list[str]) -> tuple[float, list[str]]:
    """A command's seconds from launch to exit, and its output."""
    start = time.perf_counter()
    output = subprocess.check_output([*CONCORDE, *arguments], input="\n".join(lines), encoding="utf-8")
    return time.perf_counter() - start, output.splitlines()


def main() -> None:
    """Measure and print."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    device = parser.parse_args().device
    launches = [converse(device, [message])[0][0] for message in MESSAGES[:3]]
    (_, *waits), memory = converse(device, MESSAGES)
    normalizing, lemmas = timed(["normalize"], messages(10_000))
    report(
        {
            "`--help`": f"{min(timed(['--help'], [])[0] for _ in range(3)):.2f} s",
            "Launch to first reply": f"{statistics.median(launches):.1f} s",
            "A reply in `chat`, median": percentile(waits, 50),
            "A reply in `chat`, 95th percentile": percentile(waits, 95),
            "Memory after the conversation": f"{memory:.0f} MB",
            "`answer`, 1,000 lines": f"{timed(['answer', '--device', device], messages(1000))[0]:.1f} s",
            "`normalize`, 10,000 lines": f"{normalizing:.1f} s",
            "`agree`, 10,000 lines": f"{timed(['agree', '--device', device], lemmas)[0]:.1f} s",
        }
    )


if __name__ == "__main__":
    main()
