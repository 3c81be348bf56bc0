"""What must hold of any program's run."""
import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from packages import output_of

Row = dict[str, str]
POINT_TO_POINT = ("send", "receive", "exchange")


def total(rows: list[Row], column: str) -> int:
    return sum(int(row[column]) for row in rows)


def differences(what: str, found: object, expected: object) -> Iterator[str]:
    if found != expected:
        yield f"{what}: {found}, expected {expected}"


@dataclass
class Recording:
    directory: Path
    tables: dict[str, list[Row]] = field(default_factory=dict)

    def report(self, *options: str) -> str:
        return output_of("mpitap", "report", self.directory, *options)

    def table(self, name: str, **where: str) -> list[Row]:
        if name not in self.tables:
            text = self.report("--table", name, "--format", "csv")
            self.tables[name] = list(csv.DictReader(io.StringIO(text)))
        return [row for row in self.tables[name] if where.items() <= row.items()]

    def gaps(self, ranks: int) -> Iterator[str]:
        """It can be read, and is the whole of a job that finished."""
        for kind in "text", "html":
            (self.directory.parent / f"report.{kind}").write_text(self.report("--format", kind))
        yield from differences("finished ranks", len(self.table("run.ranks", state="finished")),
                               ranks)
        yield from differences("lost events", total(self.table("eventlog.totals"), "lost"), 0)
        yield from differences("blocked calls", self.table("hang.blocked"), [])
        yield from (note["note"] for note in self.table("run.notes") if note["lacks"] != "nothing")

    def loose_ends(self) -> Iterator[str]:
        """The modules agree on what was sent, all of it arrived, and no request is left."""
        calls = [row for kind in POINT_TO_POINT for row in self.table("timing.calls", kind=kind)]
        sent, matched = self.table("transport.peers"), self.table("matching.messages")
        for what, size in (("sent", total(calls, "bytes_sent")),
                           ("received", total(calls, "bytes_received")),
                           ("matched", total(matched, "bytes"))):
            yield from differences(f"bytes {what}", size, total(sent, "bytes"))
        arrived = [row for row in matched if row["certain"] == "true"
                   and float(row["sent_at"]) <= float(row["received_at"])]
        yield from differences("messages matched", len(arrived), total(sent, "messages"))
        yield from differences("leaks", self.table("findings.list", finding="leaked_requests"), [])
