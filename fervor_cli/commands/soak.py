"""`fervor soak`."""

import signal

import click

from fervor.errors import FervorError
from fervor_cli.options import examples
from fervor_cli.terminal import tell


@click.command("soak", epilog=examples("fervor soak", "fervor soak --reviews 50000 --faults 6"))
@click.option("--reviews", type=click.IntRange(1), default=1_000_000, show_default=True)
@click.option("--faults", type=click.IntRange(0), default=24, show_default=True)
@click.option("--seed", default=0, show_default=True, help="Of the reviews and the faults' order.")
def command(reviews: int, faults: int, seed: int) -> None:
    """Put two workers through faults on an embedded broker, and count what is lost."""
    from fervor_cli.soak.run import soak

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the workers end too
    report = soak(reviews, faults, seed, tell)
    halfway, end = report.memory
    trend = "flat" if report.flat else "growing"
    lines = {
        "reviews": f"{reviews:,}",
        "faults": f"{faults} ({', '.join(f'{n} x {name}' for name, n in report.faults.items())})",
        "expected": f"{report.expected:,} alerts, unscored reviews and dead letters",
        "lost": f"{report.lost:,}",
        "wrong": f"{report.wrong:,}",
        "repeated": f"{report.repeated:,}",
        "memory": f"{trend} (peak {halfway:.0f} MB by halfway, {end:.0f} MB by the end)"
        if end
        else "not measured on this system",
    }
    for name, value in lines.items():
        click.echo(f"{name:<10}{value}")
    if report.lost or report.wrong or not report.flat:
        raise FervorError("The soak run failed.")
