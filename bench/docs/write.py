"""Writes the tables and the chart into the manual: write.py FIGURES.json."""

import math
import re
import sys
from pathlib import Path

from chart import draw_chart
from figures import Figures
from tables import TABLES, Rows

DOCS = Path(__file__).parents[2] / "docs"


def cell(value: str | float) -> str:
    """Numbers get three significant digits, and all of their whole part."""
    if isinstance(value, str) or math.isnan(value):
        return value if isinstance(value, str) else ""
    return f"{value:,.{max(0, 2 - math.floor(math.log10(abs(value) or 100)))}f}"


def markdown(rows: Rows) -> str:
    """A row whose benchmarks did not run is left out."""
    heading, *body = rows
    lines = ["| " + " | ".join(map(cell, row)) + " |" for row in [heading, *filter(has_figures, body)]]
    if len(lines) == 1:
        return "This machine could not run these.\n"
    return "\n".join([lines[0], "|---" * len(heading) + "|", *lines[1:], ""])


def has_figures(row: tuple[str | float, ...]) -> bool:
    numbers = [value for value in row if not isinstance(value, str)]
    return not numbers or not all(map(math.isnan, numbers))


def main(file: Path) -> None:
    figures = Figures(file)
    marked = re.compile(r"(?s)(<!-- table: (\w+) -->\n).*?(<!-- end -->)")
    for page in DOCS.glob("*.md"):
        page.write_text(marked.sub(lambda m: f"{m[1]}{markdown(TABLES[m[2]](figures))}{m[3]}", page.read_text()))
    draw_chart(figures, DOCS / "performance.svg")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
