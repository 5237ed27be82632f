// The netting sets, with the profile of each, the Greeks of its CVA and its trades' shares of that.
const pfeColours = ["amber", "red", "violet", "ink"];

function profileChart({ id, profile, quantiles, paths }) {
  const curves = [
    ...quantiles.slice(0, pfeColours.length).map((level, i) => [`PFE ${level}`, pfeColours[i], 1, (point) => point.pfe[i]]),
    ["EE", "blue", 1, (point) => point.ee],
    ["ENE", "green", -1, (point) => point.ene],
  ];
  const edge = (side, figureOf, errors) =>
    profile.map((point) => [point.time, side * Math.max(figureOf(point)[0] + errors * figureOf(point)[1], 0)]);
  const x = timeAxis([0, profile.at(-1).time], 0.01);
  const levels = curves.flatMap(([, , side, figureOf]) => edge(side, figureOf, 2).map(([, level]) => level));
  const y = linearAxis(`exposure${moneyUnit()}`, [0, ...levels]);
  const draw = ({ px, py, box, points }) => [
    svg("line", { class: "axis", x1: box.left, x2: box.right, y1: py(0), y2: py(0) }),
    curves.map(([name, colour, side, figureOf]) => [
      svg("polygon", {
        class: `band ${colour}`,
        points: points([...edge(side, figureOf, 2), ...edge(side, figureOf, -2).reverse()]),
      }),
      svg("polyline", { class: `curve ${colour}`, points: points(edge(side, figureOf, 0)) }),
      profile.length <= 130 &&
        profile.map((point) =>
          svg(
            "circle",
            { class: colour, cx: px(point.time), cy: py(side * figureOf(point)[0]), r: 2 },
            tip(`${name} ${whenText(point.time)}: ${withError(...figureOf(point))}`),
          ),
        ),
    ]),
  ];
  return chart(
    "profile wide",
    { title: `Exposure to ${id}`, x, y, height: 300, draw },
    legend(curves.map(([name, colour]) => [colour, name])),
    note(
      `After collateral, and not discounted, on ${counted(paths, "path")}.`,
      "ENE is drawn below 0. The bands are two standard errors wide each way.",
    ),
  );
}

function setPanels(set) {
  const shares = new Table(
    [
      { title: "Trade", kind: "text", key: (trade) => trade.id, cell: (trade) => trade.id },
      moneyColumn("Share", "cva"),
      {
        title: "Valued by",
        kind: "minor",
        key: (trade) => trade.fit ?? undefined,
        cell: (trade) => (trade.fit === null ? "formula" : `regression, to ${percent(trade.fit)}`),
      },
    ],
    set.shares,
    { size: 10 },
  );
  const greeks = new Table(
    [
      { title: "Greek", kind: "text", cell: (greek) => greek.name },
      { title: "Input", kind: "text", cell: (greek) => greek.input },
      moneyColumn("Value", "value"),
    ],
    set.greeks,
    { size: 10 },
  );
  return html(
    "div",
    { class: "panels" },
    profileChart(set),
    set.trades > 0 &&
      panel(
        "shares",
        `Shares of the CVA${moneyUnit()}`,
        shares.elements,
        note(set.trades > set.shares.length && `These are the ${set.shares.length} largest of ${whole(set.trades)}.`),
      ),
    set.greeks.length > 0 && panel("cva-greeks", `Greeks of the CVA${moneyUnit()}`, greeks.elements),
  );
}

function exposureSection() {
  const { count, list } = data.exposure;
  if (count === 0) return false;
  const drawn = list.filter((set) => set.profile);
  const table = new Table(
    [
      { title: "Netting set", kind: "text", key: (set) => set.id, cell: (set) => set.id },
      {
        title: "Trades",
        kind: "minor",
        key: (set) => set.trades,
        cell: (set) => (set.cva ? whole(set.trades) : html("span", { class: "fault" }, "failed")),
      },
      moneyColumn(`Value${moneyUnit()}`, "value", "minor"),
      moneyColumn("CVA", "cva"),
      moneyColumn("DVA", "dva"),
      moneyColumn("EEPE", "eepe", "minor"),
    ],
    list,
    { size: 10 },
  );
  return section(
    "exposure",
    "Exposure and CVA",
    table.elements,
    note(
      count > list.length && `These are the ${whole(list.length)} largest of ${whole(count)}.`,
      list.some((set) => set.cva && !set.profile) && `The profiles of the ${drawn.length} largest are drawn.`,
    ),
    drawn.length > 0 && new Pages(drawn, 2, setPanels).elements,
  );
}
