"""The GPU's kernel rates as a bar chart, one panel a kernel."""

from pathlib import Path

from measuring import Row

OURS, PEER, LIMIT = "#0072b2", "#999999", "#d55e00"


def draw(rows: list[Row], path: Path) -> None:
    from matplotlib.figure import Figure

    rates = [row for row in rows if row.unit == "terms/s"]
    bars = {work: [r for r in rates if r.work == work and "limit" not in r.who] for work in (r.work for r in rates)}
    figure = Figure(figsize=(7.5, 5.2), layout="constrained")
    panels = figure.subplots(len(bars), squeeze=False, height_ratios=[len(group) for group in bars.values()])[:, 0]
    for panel, (work, group) in zip(panels, bars.items(), strict=True):
        group.sort(key=lambda row: row.value)
        colours = [OURS if row.who.startswith("pairtile") else PEER for row in group]
        drawn = panel.barh([row.who for row in group], [row.value / 1e12 for row in group], color=colours)
        panel.bar_label(drawn, fmt="%.3g", padding=3)
        for limit in (row for row in rates if row.work == work and "limit" in row.who):
            panel.axvline(limit.value / 1e12, color=LIMIT, linestyle=":")
        panel.set_title(work.removeprefix("GPU "), loc="left", fontweight="bold")
        panel.spines[["top", "right"]].set_visible(False)
        panel.margins(x=0.08)
    panels[-1].set_xlabel("10¹² terms a second; dotted: the chip's limit without tensor cores")
    figure.savefig(path, dpi=100)
