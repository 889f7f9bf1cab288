"""`fervor soak`."""

import contextlib
import signal
import tempfile
from pathlib import Path

import click

from fervor.errors import FervorError
from fervor_cli.options import examples
from fervor_cli.terminal import tell


@click.command(
    "soak",
    epilog=examples("fervor soak --reviews 50000 --faults 6", "fervor soak --kafka --exactly-once"),
)
@click.option("--reviews", type=click.IntRange(1), default=1_000_000, show_default=True)
@click.option("--faults", type=click.IntRange(0), default=32, show_default=True)
@click.option("--seed", default=0, show_default=True, help="Of the reviews and the faults' order.")
@click.option("--kafka", is_flag=True, help="On three Apache Kafka brokers. Needs Java and Maven.")
@click.option("--exactly-once", is_flag=True, help="With transactions: a repeated alert fails too.")
@click.option("--keep", type=Path, metavar="FOLDER", help="Leave the logs and Kafka's data there.")
def command(reviews: int, faults: int, seed: int, keep: Path | None, **options: bool) -> None:
    """Put two workers through faults, and count what is lost."""
    from fervor_cli.soak.run import Soak

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the workers end too
    with contextlib.ExitStack() as stack:
        if keep:
            keep.mkdir(parents=True, exist_ok=True)
            folder = tempfile.mkdtemp(prefix="soak-", dir=keep)
        else:
            folder = stack.enter_context(tempfile.TemporaryDirectory())
        soak = stack.enter_context(contextlib.closing(Soak(Path(folder), reviews, seed, **options)))
        report = soak.run(faults, tell)
    halfway, end = report.memory
    trend = "flat" if report.flat else "growing"
    kinds = ", ".join(f"{n} x {name}" for name, n in report.faults.items())
    lines = {
        "reviews": f"{reviews:,}",
        "faults": f"{report.faults.total()} ({kinds})",
        **{
            name: f"{count.expected:,} expected, {count.lost:,} lost, {count.repeated:,} repeated"
            for name, count in report.counts.items()
        },
        "lost": f"{report.lost:,}",
        "wrong": f"{report.wrong:,}",
        "memory": f"{trend} (peak {halfway:.0f} MB by halfway, {end:.0f} MB by the end)"
        if end
        else "not measured on this system",
    }
    for name, value in lines.items():
        click.echo(f"{name:<10}{value}")
    repeated = options["exactly_once"] and report.counts["alerts"].repeated
    if report.lost or report.wrong or repeated or not report.flat:
        raise FervorError("The soak run failed.")
