"""Run benchmarks, and print each one's lines as a Markdown table."""

import importlib
from pathlib import Path

import click

from benchmarks.peer import Line

# Each module that defines `run`.
NAMES = sorted(
    path.stem
    for path in Path(__file__).parent.glob("[a-z]*.py")
    if "\ndef run(" in path.read_text()
)


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
@click.option("--quick", is_flag=True, help="Smaller inputs and fewer rounds.")
def main(names: tuple[str, ...], quick: bool) -> None:
    """Run the named benchmarks, or all. They need ../shared/data and an idle machine."""
    for name in names or NAMES:
        lines = importlib.import_module(f"benchmarks.{name}").run(quick)
        click.echo(f"\n## {name}\n\n| Measure | Unit | Fervor | Peer | Fervor / peer | Target |")
        click.echo("\n".join(["|---" * 6 + "|", *map(_row, lines)]))


def _row(line: Line) -> str:
    ratio = f"{line.ours / line.peer:.2f}" if line.peer else ""
    cells = line.name, line.unit, _number(line.ours), _number(line.peer), ratio, line.target
    return f"| {' | '.join(cells)} |"


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


main()
