"""Turn the families' results into the benchmarks page and its chart."""

from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

Family = dict[str, Any]

METHOD = """\
## Method

`make bench` writes this page. `python -m benchmarks FAMILY` measures one module of
`benchmarks/families/` again and keeps the other results; `--out DIR` leaves this page alone.

Contestants get all cores and, unless a section says otherwise, the same data. They take turns. A
time is the median of five rounds after a warm-up, or of three rounds where one takes over 1 s.
Short calls are repeated for 30 ms. An estimator's time is fit plus predict unless the job says
otherwise. Answers are compared, and a real disagreement stops the run. `OPENBLAS_CORETYPE` and
`OPENBLAS_L2_SIZE` are unset, unless you pass `--keep-blas-settings`.
"""


def write(families: list[Family], folder: Path) -> Path:
    families = sorted(families, key=lambda family: family["order"])
    chart(families, folder / "benchmarks" / "chart.svg")
    machines: dict[str, list[str]] = {}
    for family in families:
        machines.setdefault(family["machine"], []).append(family["title"])
    sections = [
        "# Benchmarks\n",
        "A ratio is the peer's time divided by classbook's: above 1, classbook is faster.\n",
        "![Each job's ratio to its first peer, as in the tables below](benchmarks/chart.svg)\n",
        *(table(family) for family in families),
        METHOD,
        "## Hardware\n",
        *(f"- {'; '.join(titles)}: {machine}." for machine, titles in machines.items()),
    ]
    page = folder / "benchmarks.md"
    page.write_text("\n".join(sections) + "\n", encoding="utf-8")
    return page


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def times(ratio: float) -> str:
    return f"{ratio:,.0f}×" if ratio >= 100 else f"{ratio:.1f}×"


def table(family: Family) -> str:
    rows = [["Job", "classbook", "Peer", "Its time", "Ratio", "Target", "Answers"]]
    rows.append(["---", "---:", "---", "---:", "---:", "---:", "---"])
    for job in family["jobs"]:
        ours, target = [job["name"], duration(job["seconds"])], job["target"]
        if not job["peers"]:
            rows.append(ours + [""] * 5)
        for peer in job["peers"]:
            ratio = peer["seconds"] / job["seconds"]
            goal = (
                f"{target:g}×{'' if ratio >= target else ', missed'}" if target else ""
            )
            theirs = [peer["name"], duration(peer["seconds"]), times(ratio)]
            rows.append([*ours, *theirs, goal, peer["answers"]])
            ours, target = ["", ""], None
    lines = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    return "\n\n".join(filter(None, [f"## {family['title']}", family["notes"], lines]))


def chart(families: list[Family], file: Path) -> None:
    """A bar for each job that has a peer, under its family's title."""
    labels: list[str] = []
    places, ratios, titles = [], [], []
    for family in families:
        titles.append(len(labels))
        labels.append(family["title"])
        for job in filter(lambda job: job["peers"], family["jobs"]):
            places.append(len(labels))
            labels.append(job["name"].replace("`", ""))
            ratios.append(job["peers"][0]["seconds"] / job["seconds"])
    figure = Figure(figsize=(9, 1 + 0.2 * len(labels)), layout="constrained")
    axes = figure.subplots()
    colors = ["#0072b2" if ratio >= 1 else "#d55e00" for ratio in ratios]
    bars = axes.barh(places, [ratio - 1 for ratio in ratios], left=1, color=colors)
    axes.bar_label(bars, [times(ratio) for ratio in ratios], padding=3, fontsize=8)
    axes.set_yticks(range(len(labels)), labels, fontsize=8)
    for row in titles:
        axes.get_yticklabels()[row].set(fontweight="bold", fontsize=10)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set(xscale="log", xlim=(min([1, *ratios]) / 3, max([1, *ratios]) * 4))
    axes.set(ylim=(len(labels), -1), xlabel="The peer's time divided by classbook's")
    axes.xaxis.set_major_formatter("{x:,g}×")
    axes.xaxis.set_minor_locator(NullLocator())
    axes.tick_params(left=False, top=True, labeltop=True)
    axes.spines[["left", "right"]].set_visible(False)
    with rc_context({"svg.hashsalt": "classbook", "svg.fonttype": "none"}):
        figure.savefig(file, metadata={"Date": None})
