"""The tables and the chart of a comparison."""

from pathlib import Path
from typing import Any

from .timing import geometric_mean
from .workers import Outcome

# A case's outcomes, by the title of each column.
Row = dict[str, Outcome]
# The rows of a batch, by the name of each case.
Batch = dict[str, Row]
LIMIT, TENRED, BEST = "Limit", "tenred", "Best peer"


def timed(batch: Batch, title: str) -> dict[str, float]:
    return {
        name: row[title]["seconds"]
        for name, row in batch.items()
        if "seconds" in row.get(title, {})
    }


def columns(batch: Batch) -> dict[str, dict[str, float]]:
    titles = dict.fromkeys(title for row in batch.values() for title in row if row[title])
    return {title: timed(batch, title) for title in titles}


def cell(outcome: Outcome) -> str:
    if "seconds" not in outcome:
        return "failed" if outcome else ""
    micros = outcome["seconds"] * 1e6
    return f"{micros:.{1 if micros < 100 else 0}f}{'' if outcome.get('agrees', True) else ' †'}"


def mean_ratio(over: dict[str, float], under: dict[str, float], style: str) -> str:
    shared = [name for name in over if name in under]
    return style.format(geometric_mean(over[n] / under[n] for n in shared)) if shared else ""


def table(batch: Batch) -> str:
    times = columns(batch)
    peers = [seconds for title, seconds in times.items() if title not in (LIMIT, TENRED)]
    if len(peers) > 1:
        names = [name for name in batch if any(name in peer for peer in peers)]
        times[BEST] = {name: min(peer[name] for peer in peers if name in peer) for name in names}
    lines = [["Case", *times], ["---", *["---:"] * len(times)]]
    for name, row in batch.items():
        row = row | ({BEST: {"seconds": times[BEST][name]}} if name in times.get(BEST, {}) else {})
        lines.append([name, *(cell(row.get(title, {})) for title in times)])
    limit, ours = times[LIMIT], times[TENRED]
    lines += [
        ["**Cases**", *(str(len(column)) for column in times.values())],
        ["**Share of the limit**", *(mean_ratio(limit, c, "{:.0%}") for c in times.values())],
        ["**Time over tenred's**", *(mean_ratio(c, ours, "{:.2f}x") for c in times.values())],
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def markdown(results: dict[str, Any]) -> str:
    parts = [
        f"Microseconds a call on {results['device']}. The last two rows are geometric means, over "
        "the cases that a column has. † marks a result more than 2% from tenred's checked one.",
        f"Versions: {', '.join(results['versions']) or 'no peers'}.",
    ]
    parts += [
        f"### {name}\n\n{table(batch)}" for name, batch in results["batches"].items() if batch
    ]
    return "\n\n".join(parts) + "\n"


def draw(results: dict[str, Any], path: Path) -> None:
    """A panel for each batch, a row for each case, and a mark at each share of the limit."""
    import matplotlib
    from matplotlib.figure import Figure

    batches = {name: batch for name, batch in results["batches"].items() if batch}
    heights = [0.21 * len(batch) + 0.5 for batch in batches.values()]
    figure = Figure(figsize=(8.5, sum(heights) + 0.4 * len(heights) + 0.8), layout="constrained")
    panels = figure.subplots(len(batches), squeeze=False, height_ratios=heights)[:, 0]
    styles: dict[str, tuple[str, str]] = {}
    for panel, (title, batch) in zip(panels, batches.items(), strict=True):
        times, names = columns(batch), list(batch)
        limit = times.pop(LIMIT)
        for peer, seconds in times.items():
            shares = {names.index(name): 100 * limit[name] / s for name, s in seconds.items()}
            label = f"{peer}, {mean_ratio(limit, seconds, '{:.0%}')}"
            if peer == TENRED:
                panel.barh(list(shares), list(shares.values()), 0.7, color="#f0b8b0", label=label)
            elif shares:
                marker, colour = styles.setdefault(
                    peer, ("osD^vPX<>"[len(styles)], f"C{len(styles)}")
                )
                panel.plot(
                    list(shares.values()), list(shares), marker, c=colour, ms=4.5, label=label
                )
        panel.axvline(100, color="grey", linewidth=0.8)
        panel.set_yticks(range(len(names)), names, fontsize=8)
        # A mark far past the limit, as of a replayed graph, would squeeze all the others.
        panel.set(xlim=(0, min(max(panel.get_xlim()[1], 105), 350)), ylim=(len(names) - 0.4, -0.6))
        panel.set_title(title, loc="left", fontsize=10)
        panel.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=8)
    panels[-1].set_xlabel("Share of the limit, % (the legends give geometric means)")
    figure.suptitle(results["device"])
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "tenred"}):
        figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)


class Contest:
    """Prints a table of two rivals, a row at a time."""

    def __init__(self, first: str, second: str) -> None:
        self.gains: dict[str, float] = {}
        print(f"| Case | {first}, ms | {second}, ms | Gain |\n| --- | ---: | ---: | ---: |")

    def add(self, name: str, first: float, second: float, agree: bool) -> None:
        self.gains[name] = first / second
        note = "" if agree else ", and the results differ"
        print(
            f"| {name} | {first * 1e3:.2f} | {second * 1e3:.2f} | {first / second:.2f}x{note} |",
            flush=True,
        )

    def close(self) -> None:
        worst = min(self.gains, key=lambda name: self.gains[name])
        mean = geometric_mean(self.gains.values())
        print(
            f"\nGeometric mean {mean:.2f}x of {len(self.gains)}; "
            f"least {self.gains[worst]:.2f}x ({worst})"
        )
