"""The ways into Concorde. Each takes a job, and gives how many of its inputs took how long, in how much memory."""

import csv
import json
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import httpx
import psutil

from benchmarks.common import CONCORDE
from tests.support.bots import bot_process
from tests.support.commands import free_port, wait_for
from tests.support.fake_telegram import FakeTelegram

ALONE, CLIENTS, CHATS = 100, 16, 200
"""The time for one input is the median of `ALONE` different ones. More go to a server from several clients at once."""
COMMANDS = {"faq": "answer", "template": "agree"}


@dataclass(frozen=True)
class Job:
    """A feature, and how many inputs to give it."""

    feature: str
    inputs: Sequence[str]
    size: int
    model: str | None
    device: str
    seconds: float
    """When to stop, if the inputs haven't run out."""
    folder: Path

    @property
    def lines(self) -> Sequence[str]:
        """One to warm up with, and those that are timed."""
        return self.inputs[: 1 + (ALONE if self.size == 1 else self.size)]

    @property
    def options(self) -> list[str]:
        """For any command."""
        return ["--device", self.device, *(["--model", self.model] if self.model else [])]

    def file(self, lines: Sequence[str]) -> Path:
        """Some lines on disk."""
        (path := self.folder / "inputs.txt").write_text("\n".join(lines), "utf-8")
        return path

    def database(self) -> str:
        """The URL of an empty one."""
        return f"sqlite:///{self.folder}/{time.monotonic_ns()}.db"


class Timing(NamedTuple):
    """A measurement."""

    done: int
    seconds: float
    megabytes: float


@contextmanager
def peak_memory(pid: int) -> Iterator[list[float]]:
    """A list of one number: the most that a process and its children have held, in megabytes."""
    most, over = [0.0], threading.Event()

    def watch() -> None:
        while not over.wait(0.1):
            with suppress(psutil.Error):
                family = [process := psutil.Process(pid), *process.children(recursive=True)]
                most[0] = max(most[0], sum(one.memory_info().rss for one in family) / 1e6)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield most
    finally:
        over.set()


def python(job: Job, *, is_peer: bool = False) -> Timing:
    """Warm, without loading."""
    task = {"feature": job.feature, "file": str(job.file(job.lines)), "is_peer": is_peer, "alone": job.size == 1}
    task |= {"model": job.model, "device": job.device, "seconds": job.seconds}
    command = [sys.executable, "-m", "benchmarks.speed.worker", json.dumps(task)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as worker, peak_memory(worker.pid) as most:
        done, seconds = worker.communicate()[0].split()
    return Timing(int(done), float(seconds), most[0])


def baseline(job: Job) -> Timing:
    """The feature's peer, called as `python` calls ours."""
    return python(job, is_peer=True)


def command_line(job: Job) -> Timing:
    """From launch to the last line of output."""
    command = [*CONCORDE, COMMANDS.get(job.feature, job.feature), str(job.file(job.inputs[: job.size])), *job.options]
    start, done = time.perf_counter(), 0
    with psutil.Popen(command, stdout=subprocess.PIPE) as process, peak_memory(process.pid) as most:
        assert process.stdout is not None
        while done < job.size and time.perf_counter() - start < job.seconds:
            if not (output := process.stdout.read1()):
                raise RuntimeError(f"{command} ended after {done} lines.")
            done += output.count(b"\n")
        seconds = time.perf_counter() - start
        with suppress(psutil.Error):
            for one in (*process.children(recursive=True), process):
                one.kill()
    return Timing(done, seconds, most[0])


def table(job: Job) -> Timing:
    """CSV to XLSX, from launch to exit. A table can't be cut short, so it is only as long as the time allows."""
    lines = job.inputs[: min(job.size, int(100 * min(job.seconds, job.size)))]
    with (source := job.folder / "in.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "question"), *enumerate(lines)])
    start, output = time.perf_counter(), job.folder / f"{time.monotonic_ns()}.xlsx"
    command = [*CONCORDE, "answer", str(source), "-o", str(output), *job.options]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process, peak_memory(process.pid) as most:
        if process.wait():
            raise RuntimeError(f"{command} failed.")
    return Timing(len(lines), time.perf_counter() - start, most[0])


def http(job: Job) -> Timing:
    """Requests to `concorde serve`, from clients on the same cores."""
    port = free_port()
    command = [*CONCORDE, "serve", "--port", str(port), "--db", job.database(), *job.options]
    with (
        subprocess.Popen(command, stderr=subprocess.DEVNULL) as server,
        peak_memory(server.pid) as most,
        httpx.Client(base_url=f"http://127.0.0.1:{port}/v1", transport=httpx.HTTPTransport(retries=7)) as client,
    ):

        def post(line: str) -> None:
            path, body = _request(job.feature, line)
            client.post(path, json=body, timeout=60).raise_for_status()

        try:
            return Timing(*_ask_all(post, job), most[0])
        finally:
            server.terminate()


def _request(feature: str, line: str) -> tuple[str, dict[str, Any]]:
    if feature == "predict":
        return "/predict", dict(zip(("words", "lemma"), line.rpartition(" ")[::2], strict=True))
    if feature in ("agree", "template"):
        return "/agree", {"text": line}
    return "/chat/completions", {"messages": [{"role": "user", "content": line}]}


def telegram(job: Job) -> Timing:
    """The bot and a fake Bot API on the same cores. It keeps to Telegram's ceiling of 30 messages a second."""
    with (
        FakeTelegram(keep_calls=False) as api,
        bot_process(api.url, job.database(), *job.options) as bot,
        peak_memory(bot.pid) as most,
    ):
        chats = iter(range(10**9))

        def say(line: str) -> None:
            before = len(api.sent_to(chat := 1 + next(chats) % CHATS))
            api.say(line, chat)
            wait_for(lambda: len(api.sent_to(chat)) > before)

        return Timing(*_ask_all(say, job), most[0])


def _ask_all(ask: Callable[[str], None], job: Job) -> tuple[int, float]:
    ask(job.lines[0])
    start = time.perf_counter()

    def timed(line: str) -> float | None:
        if (now := time.perf_counter()) - start > job.seconds:
            return None
        ask(line)
        return time.perf_counter() - now

    waits: list[float] = []
    with ThreadPoolExecutor(1 if job.size == 1 else CLIENTS) as clients:
        for first in range(1, len(job.lines), 1000):
            if time.perf_counter() - start < job.seconds:
                waits += filter(None, clients.map(timed, job.lines[first : first + 1000]))
    return (1, statistics.median(waits)) if job.size == 1 else (len(waits), time.perf_counter() - start)
