"""Measures as text for people."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(cell.replace("|", r"\|").replace("<", r"\<") for cell in cells) + " |"

    return "\n".join([line(header), "|---" * len(header) + "|", *map(line, rows)])


def page(head: str, sections: Mapping[str, str]) -> str:
    return head + "".join(f"\n## {title}\n\n{text}\n" for title, text in sections.items() if text)


def report_text(report: Mapping[str, Any]) -> str:
    lines = []
    for name, value in report.items():
        if isinstance(value, Mapping):
            lines += [name, *(f"  {measure:<28}{number:9.3f}" for measure, number in value.items())]
        else:
            lines.append(f"{name}: {value}")
    return "\n".join(lines)


def ratings_table(scores: Mapping[str, Any]) -> str:
    """In the shape of the paper's Table 3."""
    header, notes = [""], []
    rows: dict[str, list[str]] = {}
    for question, found in scores.items():
        header += [f"{question.capitalize()}: mean score", "wins"]
        for system, each in found["systems"].items():
            wins = "" if each["win_rate"] is None else f"{each['win_rate']:.1%}"
            rows.setdefault(system, [system]).extend([f"{each['mean_score']:.2f}", wins])
        notes.append(
            f"{question.capitalize()}: {found['rated_groups']} groups rated, of which {found['tied_groups']} tie on "
            f"the highest score; {found['unrated_groups']} left blank."
        )
    return "\n".join([table(header, rows.values()), "", *notes])
