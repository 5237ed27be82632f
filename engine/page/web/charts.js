// The charts of a trade's value: how it converged, how it is distributed, and when it is exercised.
function convergenceChart({ charts: { convergence: points }, sampling }) {
  const last = points.at(-1);
  const before = points.at(-2);
  // A step of more than a doubling is where the shorter runs stopped.
  const hasGap = before !== undefined && last.paths > 2 * before.paths;
  const edge = (side) => points.map((point) => [point.paths, point.price + side * point.margin]);
  const curve = points.map((point) => [point.paths, point.price]);
  const draw = ({ px, py, box, points: place }) => [
    svg("polygon", { class: "band blue", points: place([...edge(1), ...edge(-1).reverse()]) }),
    svg("line", { class: "axis dashed", x1: box.left, x2: box.right, y1: py(last.price), y2: py(last.price) }),
    svg("polyline", { class: "curve blue", points: place(hasGap ? curve.slice(0, -1) : curve) }),
    hasGap && svg("polyline", { class: "curve blue dashed", points: place(curve.slice(-2)) }),
    svg("polyline", { class: "curve blue", points: place([edge(-1).at(-1), edge(1).at(-1)]) }),
    points.map((point) =>
      svg(
        "circle",
        { class: "blue", cx: px(point.paths), cy: py(point.price), r: point === last ? 3.5 : 2 },
        tip(`${counted(point.paths, "path")}: ${withError(point.price, point.error)}`),
      ),
    ),
    label(
      "ink",
      box.right,
      box.top - 6,
      `${withError(last.price, last.error)} at ${counted(last.paths, "path")}`,
      "end",
    ),
  ];
  const x = logAxis(
    "paths (log scale)",
    points.map((point) => point.paths),
  );
  const y = linearAxis(
    "price",
    [...edge(-1), ...edge(1)].map(([, price]) => price),
  );
  const across =
    sampling.replicates > 1
      ? `, by Student's t across ${sampling.replicates} replicates`
      : sampling.antithetic
        ? ", over antithetic pairs"
        : "";
  return chart(
    "convergence",
    { title: "Convergence", x, y, top: 20, draw },
    note(
      `The price that a run of each length gives, with its 95% interval${across}.`,
      hasGap && `Lengths beyond ${whole(before.paths)} were not run again, so the dashes only join two points.`,
      !before && "No shorter run was made.",
    ),
  );
}

// The share of paths in the tallest bar that is drawn whole. One that would dwarf the others is cut short.
function tallestWhole(shares) {
  const [first, second] = [...shares].sort((a, b) => b - a);
  return second > 0 && first > 2.5 * second ? 1.35 * second : first;
}

function payoffChart({ price, sampling, charts: { payoff } }) {
  const { count, percentiles, atoms, low, high, bins, below, above } = payoff;
  const edge = (i) => low + (high - low) * (i / bins.length);
  const ceiling = tallestWhole([...bins, ...atoms.map((atom) => atom.count)].map((n) => n / count));
  const amount = (value) => (value === 0 ? "0" : toError(value, (percentiles.at(-1) - percentiles[0]) / 100));
  const x = linearAxis(
    "discounted payoff",
    [price, ...atoms.map((atom) => atom.value), ...(bins.length ? [low, high] : [])],
    { pad: 0.04 },
  );
  const y = linearAxis("share of paths", [0, 1.12 * ceiling], { pad: 0, isShare: true });
  const draw = ({ px, py, box }) => {
    const bar = (kind, left, width, n, text) => {
      const top = py(Math.min(n / count, ceiling));
      const shape = svg(
        "rect",
        { class: kind, x: left, width, y: top, height: box.bottom - top },
        tip(`${text}: ${percent(n / count)} of paths`),
      );
      const cut = svg("path", {
        d: `M${left - 2},${top + 14}l${width + 4},-4`,
        style: "stroke: #fff; stroke-width: 3",
      });
      return [shape, n / count > ceiling && cut];
    };
    const side = (value) => (x.share(value) > 0.6 ? [px(value) - 6, "end"] : [px(value) + 6, "start"]);
    const name = (colour, value, height, text) => label(colour, side(value)[0], height, text, side(value)[1]);
    const tallest = atoms.reduce((a, b) => (b.count > a.count ? b : a), atoms[0]);
    const tallestBin = bins.indexOf(Math.max(...bins));
    return [
      bins.map((n, i) =>
        bar(
          "bar blue",
          px(edge(i)),
          Math.max(px(edge(i + 1)) - px(edge(i)) - 0.7, 0.7),
          n,
          `${amount(edge(i))} to ${amount(edge(i + 1))}`,
        ),
      ),
      atoms.map((atom) => bar("atom ink", px(atom.value) - 2, 4, atom.count, `exactly ${amount(atom.value)}`)),
      svg("line", { class: "amber dashed", x1: px(price), x2: px(price), y1: py(ceiling), y2: box.bottom }),
      bins[tallestBin] / count > ceiling &&
        name("blue", edge(tallestBin + 1), py(ceiling) - 4, percent(bins[tallestBin] / count)),
      tallest &&
        name(
          "ink",
          tallest.value,
          py(Math.min(tallest.count / count, ceiling)) - 4,
          `${percent(tallest.count / count)} at ${amount(tallest.value)}`,
        ),
    ];
  };
  const [least, p5, median, p95, most] = percentiles.map(amount);
  return chart(
    "payoff",
    { title: "Payoff distribution", x, y, top: 20, draw },
    legend([["amber dashed", "price"], atoms.length > 0 && ["ink", "one exact value"]].filter(Boolean)),
    note(
      `The first ${counted(count, "path")}${sampling.control_variate ? ", without any control variate" : ""}.`,
      least === most
        ? `All come to ${least}.`
        : `Median ${median}; 90% from ${p5} to ${p95}; all from ${least} to ${most}.`,
      below + above > 0 && `The axis leaves out ${counted(below + above, "path")} in the tails.`,
      payoff.is_weighted &&
        "Each payoff is weighted by the chance of a touch between steps, so it varies less than the cash paid.",
      payoff.is_tilted &&
        "About half of the paths are drawn towards the rare prices that hold the value, and each payoff is weighted for that.",
    ),
  );
}

function exerciseChart({
  type,
  risk: {
    exercise: { count, list },
  },
}) {
  const [verb, noun] = type === "autocallable" ? ["Called", "call"] : ["Exercised", "exercise"];
  const chances = list.map(([, chance]) => chance);
  const ceiling = list.length > 24 ? tallestWhole(chances) : Math.max(...chances);
  const x = timeAxis([0, list.at(-1)[0]], 0.05);
  const y = linearAxis("probability", [0, 1.12 * ceiling || 1], { pad: 0, isShare: true });
  const draw = ({ px, py, box }) => {
    const gap = Math.min(...list.slice(1).map(([time], i) => px(time) - px(list[i][0])));
    const width = clamp(0.7 * gap, 1, 26);
    return list.map(([time, chance]) => {
      const top = py(Math.min(chance, ceiling));
      return [
        svg(
          "rect",
          { class: "bar blue", x: px(time) - width / 2, width, y: top, height: box.bottom - top },
          tip(`${timeText(time)}: ${percent(chance)}`),
        ),
        (gap > 31 || chance > ceiling) && label("ink", px(time), top - 4, percent(chance), "middle"),
      ];
    });
  };
  return chart(
    "exercise",
    { title: `Probability of ${noun}`, x, y, height: 300, draw },
    note(
      `${verb} on ${percent(sum(chances))} of all paths, over ${counted(count, "date")}.`,
      count <= 16 && `${list.map(([time, chance]) => `${percent(chance)} ${whenText(time)}`).join(", ")}.`,
      count > list.length && "Each bar sums the dates since the bar before.",
      chances.some((chance) => chance > ceiling) && "The tallest bar is cut short.",
    ),
  );
}
