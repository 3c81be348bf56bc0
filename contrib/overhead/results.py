"""The benchmark's rows, and their table, JSON and chart."""

import json
import statistics
from dataclasses import asdict, dataclass, field
from html import escape
from pathlib import Path


@dataclass
class Row:
    """What one way of instrumenting adds to one operation. A bare row has the operation itself."""

    library: str
    operation: str
    tool: str
    build: str
    # For each launch: the operation's time with the tool, and what the tool added.
    taken: list[float] = field(default_factory=list)
    nanoseconds: list[float] = field(default_factory=list)
    floors: list[float] = field(default_factory=list)
    counts: dict[str, float] = field(default_factory=dict)  # By callgrind's names.
    bytes_on_disk: float | None = None

    def quietest(self) -> float:
        """What was added in the launch that the machine disturbed least, in both of its halves."""
        pairs = zip(self.taken, self.nanoseconds)
        return min((taken + (taken - added), added) for taken, added in pairs)[1]

    def cells(self) -> list[str]:
        times = [""] * 4
        if self.nanoseconds:
            times = [
                f"{self.quietest():.1f}",
                f"{self.quietest() / min(self.floors):.2f}",
                f"{statistics.median(self.nanoseconds):.1f}",
                f"{max(self.nanoseconds) - min(self.nanoseconds):.1f}",
            ]
        counts = [f"{self.counts[name]:.1f}" if name in self.counts else "" for name in COUNTS]
        size = f"{self.bytes_on_disk:.1f}" if self.bytes_on_disk is not None else ""
        return [self.library, self.operation, self.tool, self.build, *times, *counts, size]


COUNTS = {"Ir": "instructions", "Dr": "loads", "Bc": "conditional", "Bi": "indirect"}
HEADER = ["library", "operation", "tool", "build", "ns", "x floor", "median", "spread"]


def print_table(title: str, header: list[str], rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(header, *rows)]
    print(f"\n{title}\n")
    for row in [header, ["-" * width for width in widths], *rows]:
        cells = [cell.ljust(width) for cell, width in zip(row, widths)]
        print("| " + " | ".join(cells) + " |", flush=True)


def chart(rows: list[Row]) -> str:
    """A bar for each tool and build, from its cheapest operation to its dearest."""
    ranges: dict[str, list[float]] = {}
    for row in rows:
        if row.nanoseconds and row.tool != "bare":
            subject = f"probes, {row.operation}" if row.library == "minimatch" else row.tool
            name = row.tool if row.library == "minimatch" and not row.build else row.build
            ranges.setdefault(f"{subject} ({name})" if name else subject, []).append(row.quietest())
    left, width, step, longest = 270, 420, 17, 60.0

    def x(value: float) -> float:
        return left + width * min(max(value, 0), longest) / longest

    height = step * len(ranges) + 50
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{left + width + 90}" height="{height}"'
        ' font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{left}" y="{height - 4}">nanoseconds added, from the cheapest operation'
        " to the dearest</text>",
    ]
    for tick in range(0, int(longest) + 1, 10):
        parts.append(f'<path d="M{x(tick):.0f} 4V{height - 36}" stroke="#ddd"/>')
        parts.append(f'<text x="{x(tick) - 5:.0f}" y="{height - 22}">{tick}</text>')
    for line, (name, values) in enumerate(ranges.items()):
        y, low, high = step * line + 16, min(values), max(values)
        label = f"{low:.1f} to {high:.1f}" if len(values) > 1 else f"{low:.1f}"
        parts += [
            f'<text x="{left - 8}" y="{y}" text-anchor="end">{escape(name)}</text>',
            f'<path d="M{x(low) - 2:.0f} {y - 4}H{x(high) + 2:.0f}" stroke-width="10"'
            f' stroke="{"#c44" if high > longest else "#27a"}"/>',
            f'<text x="{x(high) + 6:.0f}" y="{y}">{label}</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])


def publish(rows: list[Row], directory: Path) -> None:
    floor = statistics.median(value for row in rows for value in row.floors)
    print_table(
        f"Added to each operation. The floor is {floor:.1f} ns.",
        [*HEADER, *COUNTS.values(), "bytes on disk"],
        [row.cells() for row in rows],
    )
    (directory / "overhead.json").write_text(json.dumps([asdict(row) for row in rows], indent=1))
    (directory / "overhead.svg").write_text(chart(rows))
    print(f"\nAlso in {directory}/overhead.json and overhead.svg")
