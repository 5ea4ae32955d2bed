"""How long one template takes, warm, through Python and over HTTP."""

import subprocess
import tempfile
import time
from collections.abc import Callable

import httpx

from benchmarks.common import CONCORDE, percentile, report
from benchmarks.counts import ADJECTIVES, NOUNS
from concorde import Inflector
from tests.support.commands import free_port

SENDERS = "Анна Петрова", "Иван Сергеевич", "Мария", "Олег Смирнов"
TEMPLATES = [
    f"У вас {i} {{{ADJECTIVES[i % 5]}}} {{{noun}}} от {{{SENDERS[i % 4]}}}" for i, noun in enumerate(NOUNS.split() * 6)
]


def waits(call: Callable[[str], object]) -> str:
    """The first third warms up."""
    seconds = []
    for template in TEMPLATES:
        start = time.perf_counter()
        call(template)
        seconds.append(time.perf_counter() - start)
    warm = seconds[len(seconds) // 3 :]
    return f"{percentile(warm, 50, 1)}, {percentile(warm, 95, 1)}"


def main() -> None:
    """Measure and print."""
    inflector, port = Inflector.load(device="cpu"), free_port()
    figures = {"`Inflector.agree`: median, 95th percentile": waits(inflector.agree)}
    figures["`Inflector.predict`"] = waits(lambda template: inflector.predict(template.partition("{")[0], "новый"))
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen([*CONCORDE, "serve", "--port", str(port), "--db", f"sqlite:///{folder}/a.db"]) as server,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", transport=httpx.HTTPTransport(retries=7)) as client,
    ):
        try:
            figures["`POST /v1/agree`"] = waits(
                lambda text: client.post("/v1/agree", json={"text": text}).raise_for_status()
            )
        finally:
            server.terminate()
    report(figures)


if __name__ == "__main__":
    main()
