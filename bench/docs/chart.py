"""The chart of our speed beside each peer's."""

import math
from pathlib import Path

import matplotlib.pyplot as plt

from figures import BOOST, CPU_RACES, GPU_RACES, Figures


def draw_chart(f: Figures, file: Path) -> None:
    panels = [
        (f.machine["GPU"].split(";")[0], "cuRAND", "billion", 1e9, GPU_RACES),
        ("One core", BOOST[0], "million", 1e6, CPU_RACES[:6]),
    ]
    panels = [panel for panel in panels if not math.isnan(f(panel[-1][0].ours))]
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "lockstep", "font.size": 9})
    heights = [len(panel[-1]) for panel in panels]
    figure, grid = plt.subplots(len(panels), squeeze=False, height_ratios=heights, layout="constrained")
    figure.set_size_inches(7.5, 0.45 * sum(heights) + 0.8 * len(panels))
    for (axes,), (title, peer, unit, size, races) in zip(grid, panels, strict=True):
        rows = range(len(races))
        ours = axes.barh([i - 0.2 for i in rows], [f(race.ours) / size for race in races], 0.38, color="#1f6fb2")
        peers = axes.barh([i + 0.2 for i in rows], [f(race.peers) / size for race in races], 0.38, color="#b5b9be")
        ratios = [f"{f(race.ours) / size:.0f}  ({f(race.ours) / f(race.peers):.2f}×)" for race in races]
        axes.bar_label(ours, ratios, padding=3)
        axes.bar_label(peers, fmt="%.0f", padding=3)
        axes.set_yticks(rows, [race.job for race in races])
        axes.invert_yaxis()
        axes.margins(x=0.18)
        axes.set_title(f"{title}: {unit} steps/s", loc="left")
        axes.legend(
            [ours, peers], ["Lockstep", peer], loc="lower right", bbox_to_anchor=(1, 0.98), ncols=2, frameon=False
        )
        axes.spines[["top", "right", "bottom"]].set_visible(False)
        axes.set_xticks([])
    figure.savefig(file, metadata={"Date": None, "Creator": None})
