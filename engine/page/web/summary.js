// What the page opens with: the P&L, the risk in desk units, the VaR and the totals by tag.
const moneyUnit = () => (data.totals.currency ? `, ${data.totals.currency}` : "");

// To its error, but to no more than whole units of a large amount and three digits of a small one.
function money([value, error]) {
  if (value === 0) return "0";
  const size = Math.max(Math.abs(value), error);
  return isExtreme(size) ? significant(value, 3) : fixed(value, clamp(2 - magnitude(size), 0, 8));
}
const moneyChange = (figure) => signed(money(figure));
const moneyError = ([, error]) => money([error, 0]);
const moneyColumn = (title, key, kind) => ({
  title,
  kind,
  key: (item) => item[key]?.[0],
  cell: (item) => item[key] && `${money(item[key])} ± ${moneyError(item[key])}`,
});
const shadedCell = (title, kind, figureOf, rows) => {
  const largest = largestSize(rows.map((row) => figureOf(row)?.[0]));
  return {
    title,
    kind,
    key: (row) => figureOf(row)?.[0],
    cell: (row) => figureOf(row) && html("span", { title: `± ${moneyError(figureOf(row))}` }, money(figureOf(row))),
    style: (row) => shade(figureOf(row)?.[0], 2 * largest),
  };
};

const pnlParts = {
  steps: { time: "Time", spot: "Spot", fx: "FX", vol: "Vol", rate: "Rates", other: "Other" },
  by_greeks: { theta: "Theta", delta: "Delta", gamma: "Gamma", vega: "Vega", rho: "Rho", unexplained: "Unexplained" },
};

// Each bar starts where the one before ended.
function waterfall(title, figures, kind, change, ...captions) {
  let level = 0;
  const bars = Object.entries(pnlParts[kind]).map(([key, name]) => {
    const figure = figures[`pnl.${kind}.${key}`];
    return { name, figure, from: level, to: (level += figure[0]), colour: figure[0] < 0 ? "red" : "blue" };
  });
  bars.push({ name: "Total", figure: change, from: 0, to: change[0], colour: "ink" });
  const y = linearAxis(`change in value${moneyUnit()}`, [0, ...bars.map((bar) => bar.to)], { pad: 0.12 });
  const x = { title: "", isDrawable: true, share: (i) => (i + 0.5) / bars.length, ticks: () => [] };
  const draw = ({ px, py, box }) => {
    const slot = (box.right - box.left) / bars.length;
    return [
      svg("line", { class: "axis", x1: box.left, x2: box.right, y1: py(0), y2: py(0) }),
      bars.map(({ name, figure, from, to, colour }, i) => {
        const top = py(Math.max(from, to));
        const height = Math.max(py(Math.min(from, to)) - top, 1);
        const row = slot < 66 && i % 2 ? 13 : 0;
        return [
          svg(
            "rect",
            { class: `bar ${colour}`, x: px(i) - 0.33 * slot, width: 0.66 * slot, y: top, height },
            tip(`${name}: ${moneyChange(figure)} ± ${moneyError(figure)}`),
          ),
          label("ink", px(i), row ? top + height + 12 : top - 4, moneyChange(figure), "middle"),
          svg("text", { x: px(i), y: box.bottom + 15 + row, "text-anchor": "middle" }, name),
        ];
      }),
    ];
  };
  return chart("waterfall", { title, x, y, draw }, note(captions));
}

const pnlCharts = (figures, change) => [
  waterfall(
    "P&L by repricing",
    figures,
    "steps",
    change,
    "Each kind of input moves to the later market in turn.",
    "Other is dividends, correlations and holidays.",
  ),
  waterfall("P&L by Greeks", figures, "by_greeks", change, "Each of today's Greeks times the move of its input."),
];

function pnlSection() {
  const { book } = data.summary;
  return (
    book["pnl.change"] &&
    book.failed + book.lacking_pnl < book.trades &&
    section(
      "pnl",
      "P&L explain",
      html("div", { class: "panels" }, pnlCharts(book, book["pnl.change"])),
      note(
        book["pnl.paid"] !== 0 && `The change includes ${money([book["pnl.paid"], 0])} that is paid on the way.`,
        book.lacking_pnl > 0 && `It is without ${counted(book.lacking_pnl, "trade")}, whose warnings say why.`,
      ),
    )
  );
}

const deskGreeks = { delta: "Cash delta", gamma: "Gamma, 1%", vega: "Vega, 1 pt", rho: "Rho, 1 bp" };
const greekOf = (group, name) => group[name] ?? (name === "vega" ? group.vega_by_expiry : undefined);

function riskSection() {
  const { book, risk } = data.summary;
  const lines = risk.list;
  if (lines.length === 0) return false;
  const name = { title: "Input", kind: "text", key: (line) => line.name, cell: (line) => line.name || "rate" };
  const greeks = Object.entries(deskGreeks).filter(([key]) => lines.some((line) => line[key]));
  const buckets = risk.buckets.filter((bucket) => lines.some((line) => line.buckets?.[bucket]));
  const bucketSum = (bucket) => [0, 1].map((part) => sum(lines.map((line) => line.buckets?.[bucket]?.[part] ?? 0)));
  const byAsset = new Table(
    [name, ...greeks.map(([key, title]) => shadedCell(title, undefined, (line) => line[key], lines))],
    lines,
    {
      size: 10,
      footer: Object.fromEntries([["Input", "All"], ...greeks.map(([key, title]) => [title, money(greekOf(book, key))])]),
    },
  );
  const withBuckets = lines.filter((line) => line.buckets);
  const largest = largestSize(withBuckets.flatMap((line) => Object.values(line.buckets).map(([value]) => value)));
  const bucketColumn = (bucket) => ({
    ...shadedCell(bucket, undefined, (line) => line.buckets[bucket], withBuckets),
    style: (line) => shade(line.buckets[bucket]?.[0], 2 * largest),
  });
  const byExpiry = new Table([name, ...buckets.map(bucketColumn)], withBuckets, {
    size: 10,
    footer:
      risk.count === lines.length &&
      Object.fromEntries([["Input", "All"], ...buckets.map((bucket) => [bucket, money(bucketSum(bucket))])]),
  });
  return section(
    "risk",
    "Risk",
    html(
      "div",
      { class: "panels" },
      panel("by-asset", `By asset and currency${moneyUnit()}`, byAsset.elements),
      buckets.length > 0 && panel("by-expiry", `Vega by expiry, 1 pt${moneyUnit()}`, byExpiry.elements),
    ),
    note(
      "Cash delta is delta times the spot. Gamma is what a rise of 1% adds to that, at today's spot.",
      buckets.length > 0 && "An expiry between two columns is shared between them.",
      buckets.includes("flat") && "A flat vol has no expiry.",
      risk.count > lines.length && `These are the ${whole(lines.length)} largest of ${whole(risk.count)}.`,
      book.lacking_greeks > 0 && `A Greek is missing for ${counted(book.lacking_greeks, "trade")}; see the warnings.`,
    ),
  );
}

function changesChart(changes, levels) {
  const [low, high] = extent([0, ...changes]);
  const width = high > low ? roundStep(high - low, clamp(2.5 * Math.sqrt(changes.length), 8, 50)) : 1;
  const bins = new Map();
  for (const change of changes) bins.set(Math.floor(change / width), (bins.get(Math.floor(change / width)) ?? 0) + 1);
  const edges = [...bins.keys()].flatMap((bin) => [bin * width, (bin + 1) * width]);
  const x = linearAxis(`change in value${moneyUnit()}`, edges, { pad: 0.03 });
  const y = linearAxis("scenarios", [0, 1.15 * Math.max(...bins.values(), 5)], { pad: 0 });
  const draw = ({ px, py, box }) => [
    [...bins].map(([bin, count]) =>
      svg(
        "rect",
        {
          class: `bar ${bin < 0 ? "red" : "blue"}`,
          x: px(bin * width),
          width: Math.max(px(width) - px(0) - 1, 1),
          y: py(count),
          height: box.bottom - py(count),
        },
        tip(`${significant(bin * width)} to ${significant((bin + 1) * width)}: ${counted(count, "scenario")}`),
      ),
    ),
    // The worst is the highest, so that no line crosses a label.
    levels.slice(0, 6).sort((a, b) => b.var[0] - a.var[0]).map(({ confidence, var: [loss] }, i) => [
      svg("line", { class: "ink dashed", x1: px(-loss), x2: px(-loss), y1: box.top + 14 * i, y2: box.bottom }),
      label("ink", px(-loss) + 4, box.top + 14 * i + 8, `VaR ${confidence}`),
    ]),
  ];
  return chart("changes", { title: `Changes in ${counted(changes.length, "scenario")}`, x, y, draw });
}

function varSection() {
  const { book, var: notes } = data.summary;
  if (!notes) return false;
  const table = new Table(
    [
      { title: "Confidence", kind: "text", cell: (level) => level.confidence },
      moneyColumn("VaR", "var"),
      moneyColumn("Expected shortfall", "es"),
      { title: "Scenario", kind: "text minor", cell: (level) => level.scenario },
    ],
    book.levels,
  );
  const changes = data.totals.scenarios.map(([, , change]) => change);
  return section(
    "var",
    "Value at risk",
    notes.message && notice("fault", "Fault", notes.message),
    !notes.message &&
      html(
        "div",
        { class: "panels" },
        changesChart(changes, book.levels),
        panel(
          "levels",
          `Losses${moneyUnit()}`,
          table.elements,
          note("By repricing every trade in each scenario. The errors are those of the simulation, not of the history."),
        ),
      ),
    notes.warnings.map((text) => notice("warning", "Warning", text)),
  );
}

function tagsSection() {
  const { book, groups } = data.summary;
  if (groups.count === 0) return false;
  const { list } = groups;
  const levels = list.find((group) => group.levels.length > 0)?.levels.slice(0, 2) ?? [];
  const column = (title, kind, figureOf) => list.some(figureOf) && shadedCell(title, kind, figureOf, list);
  const failures = (group) => group.failed > 0 && html("span", { class: "fault" }, ` (${whole(group.failed)} failed)`);
  const table = new Table(
    [
      { title: "Tag", kind: "text minor", key: (group) => group.tag, cell: (group) => group.tag },
      { title: "Name", kind: "text", key: (group) => group.name, cell: (group) => [group.name, failures(group)] },
      { title: "Trades", kind: "minor", key: (group) => group.trades, cell: (group) => whole(group.trades) },
      { title: "Value", key: (group) => group.value[0], cell: (group) => money(group.value) },
      column("P&L", undefined, (group) => group["pnl.change"]),
      ...Object.entries({ ...deskGreeks, theta: "Theta, 1 day" }).map(([key, title]) =>
        column(title, "minor", (group) => greekOf(group, key)),
      ),
      ...levels.map(({ confidence }, i) => ({
        title: `VaR ${confidence}`,
        key: (group) => group.levels[i]?.var[0],
        cell: (group) => (group.levels[i] ? money(group.levels[i].var) : "none"),
      })),
    ],
    list,
    { size: 15 },
  );
  return section(
    "tags",
    "Totals by tag",
    table.elements,
    note(
      data.totals.currency && `All are in ${data.totals.currency}.`,
      book.levels.length > 0 && "Each VaR is that of its own trades, so they do not add up.",
      groups.count > list.length && `These are the ${whole(list.length)} largest of ${whole(groups.count)}.`,
    ),
  );
}
