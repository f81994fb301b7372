"""Draws the table of torch_speed.py: speed_chart.py TABLE.csv CHART.svg"""

import csv
import sys

import matplotlib
from matplotlib.figure import Figure

TARGET_PERCENT = 85
SERIES = (("grite's corpus", "share", -0.2, "#0072b2"), ("PyTorch", "torch_share", 0.2, "#e69f00"))


def main(table: str, chart: str) -> None:
    with open(table, encoding="utf-8", newline="") as source:
        rows = list(csv.DictReader(source))
    dtypes = list(dict.fromkeys(row["dtype"] for row in rows))
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "grite", "font.size": 9})
    figure = Figure(figsize=(10, 5.5), layout="constrained")
    for axes, dtype in zip(figure.subplots(1, len(dtypes), sharey=True), dtypes):
        own = [row for row in rows if row["dtype"] == dtype]
        for label, column, shift, colour in SERIES:
            bars = axes.barh([i + shift for i in range(len(own))], [100 * float(row[column]) for row in own],
                             height=0.4, color=colour, label=label)
            axes.bar_label(bars, fmt="%.0f", padding=2, fontsize=8)
        axes.axvline(TARGET_PERCENT, color="black", linestyle=":", linewidth=1)
        axes.set_yticks(range(len(own)), [row["kernel"] for row in own])
        axes.set(title=dtype, xlim=(0, 115), ylim=(len(own) - 0.4, -0.6), xlabel="% of the copy's bandwidth")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=len(SERIES))
    figure.suptitle(f"8,192 × 4,096 on an {rows[0]['device']}, with PyTorch {rows[0]['torch']}")
    figure.savefig(chart, metadata={"Date": None})


if __name__ == "__main__":
    main(*sys.argv[1:])
