// The chart of sample paths, among the trade's levels and dates.
const assetColours = ["blue", "amber", "green", "violet"];
const laneHeight = 13;

// Pairs of a colour and its meaning, and which of them a line takes.
function pathColours({ assets, lines }, price) {
  if (assets.length > 0) return [assets.map((name, i) => [assetColours[i], name]), (line) => line.asset];
  if (lines.some((line) => line.value === 0)) {
    return [
      [
        ["blue", "pays"],
        ["grey", "pays nothing"],
      ],
      (line) => Number(line.value === 0),
    ];
  }
  return [
    [
      ["blue", "worth the price or more"],
      ["grey", "worth less"],
    ],
    (line) => Number(line.value < price),
  ];
}

const levelText = ({ name, values }) => `${name} ${significant(values.at(-1), 6)}`;

function drawLevels(levels, { px, py, box, points }) {
  // From the top down, each label moves clear of the one above.
  let floor = box.top - 6;
  const downwards = [...levels].sort((a, b) => b.values.at(-1) - a.values.at(-1));
  return downwards.map((level) => {
    const { values, times } = level;
    const colour = level.is_barrier ? "red" : times.length === 0 ? "ink" : level.name === "coupon" ? "green" : "amber";
    floor = Math.max(py(values.at(-1)) + 4, floor + 12);
    const marks =
      times.length === 0
        ? svg("line", {
            class: level.is_barrier ? "curve" : "dashed",
            x1: box.left,
            x2: box.right,
            y1: py(values[0]),
            y2: py(values[0]),
          })
        : [
            svg("polyline", { class: "dashed", points: points(times.map((time, i) => [time, values[i]])) }),
            times.length <= 60 &&
              times.map((time, i) =>
                svg(
                  "circle",
                  { cx: px(time), cy: py(values[i]), r: 3 },
                  tip(`${timeText(time)}: ${significant(values[i])}`),
                ),
              ),
          ];
    return svg("g", { class: `level ${colour}` }, marks, label(colour, box.right + 7, floor, levelText(level)));
  });
}

// Each kind of date has a lane of ticks above the paths.
function drawDates(dates, { px, box }) {
  return dates.map(({ name, times }, lane) => {
    const top = 2 + lane * laneHeight;
    return svg(
      "g",
      { class: "dates" },
      times.map((time) => [
        times.length <= 24 && svg("line", { class: "grid", x1: px(time), x2: px(time), y1: box.top, y2: box.bottom }),
        svg(
          "line",
          { class: times.length <= 60 ? "curve ink" : "axis", x1: px(time), x2: px(time), y1: top, y2: top + 8 },
          tip(timeText(time)),
        ),
      ]),
      svg("text", { x: box.right + 7, y: top + 8 }, name),
    );
  });
}

function datesText({ name, count, times }) {
  const listed =
    count <= 4 ? times.map(timeText).join(", ") : `${whole(count)} dates, the last ${whenText(times.at(-1))}`;
  return `${name[0].toUpperCase()}${name.slice(1)}: ${listed}.`;
}

function pathsChart({ id, type, on, price, risk, charts: { paths } }, isWide) {
  const { steps, times, assets, lines, levels } = paths;
  // An American's dates are the engine's choice, and not in its terms.
  const chosen = type.startsWith("american") && risk?.exercise;
  const dates = chosen
    ? [{ name: "exercise", count: chosen.count, times: chosen.list.map(([time]) => time) }, ...paths.dates]
    : paths.dates;
  const reach = extent(lines.flatMap((line) => line.levels).filter(Number.isFinite));
  // A level far from every path would flatten them all.
  const room = Math.max(reach[1] - reach[0], 0.5 * Math.abs(lines[0].levels[0]));
  const near = levels.filter(({ values }) =>
    values.every((value) => value >= reach[0] - room && value <= reach[1] + room),
  );
  const far = levels.filter((level) => !near.includes(level));
  const [colours, colourOf] = pathColours(paths, price);
  const draw = (frame) => [
    drawDates(dates, frame),
    lines.map((line) => {
      const pairs = times.map((time, i) => [time, line.levels[i]]).filter(([, level]) => level !== null);
      return svg(
        "polyline",
        { class: `path ${colours[colourOf(line)][0]}`, points: frame.points(pairs) },
        tip(`path ${line.path} of ${id}: discounted payoff ${significant(line.value, 6)}`),
      );
    }),
    drawLevels(near, frame),
  ];
  const labels = [...near.map(levelText), ...dates.map(({ name }) => name)];
  const plan = {
    title: "Sample paths",
    x: timeAxis([...times, ...dates.map((kind) => kind.times.at(-1))]),
    y: linearAxis(
      assets.length > 0 ? "price, as a share of today's" : on.length <= 32 && type !== "script" ? on : "underlying",
      [...reach, ...near.flatMap((level) => level.values)],
      { isShare: assets.length > 0 },
    ),
    height: 300,
    top: 8 + dates.length * laneHeight,
    right: 8 + 0.92 * glyphWidth * Math.max(2, ...labels.map((text) => text.length)),
    draw,
  };
  const drawn = times.length - 1;
  return chart(
    isWide ? "paths wide" : "paths",
    plan,
    legend(colours.filter((_, i) => lines.some((line) => colourOf(line) === i))),
    note(
      `The first ${counted(lines.at(-1).path + 1, "path")} of the run.`,
      steps === 1
        ? "Each takes one step, so it is a straight line."
        : `Each takes ${whole(steps)} steps${drawn < steps ? `, of which ${drawn} are drawn` : ""}.`,
      assets.length > 0 &&
        `It has no one underlying, so the lines follow its first ${counted(assets.length, "asset")} by name.`,
      paths.has_bridge && "Monitoring is continuous, so it also counts moves between steps, which are not drawn.",
      risk?.exercise && "A line goes on after an exercise or a call.",
      far.length > 0 && `Off the chart: ${far.map(levelText).join(", ")}.`,
      dates.map(datesText),
    ),
  );
}

function discountsChart({ id, charts: { paths } }) {
  const { times, dates, discounts, random_rates: currencies } = paths;
  const draw = (frame) => [
    drawDates(dates, frame),
    discounts.map(({ path, asset, levels }) =>
      svg(
        "polyline",
        { class: `path ${assetColours[asset]}`, points: frame.points(times.map((time, i) => [time, levels[i]])) },
        tip(`path ${path} of ${id}: discount ${significant(levels.at(-1), 6)} in ${currencies[asset]}`),
      ),
    ),
  ];
  const plan = {
    title: "Discount on each path",
    x: timeAxis([...times, ...dates.map((kind) => kind.times.at(-1))]),
    y: linearAxis("value today of 1", extent(discounts.flatMap((line) => line.levels))),
    height: 300,
    top: 8 + dates.length * laneHeight,
    right: 8 + 0.92 * glyphWidth * Math.max(2, ...dates.map(({ name }) => name.length)),
    draw,
  };
  return chart(
    "discounts",
    plan,
    legend(currencies.map((name, i) => [assetColours[i], name])),
    note(`Each of the first ${counted(discounts.at(-1).path + 1, "path")} discounts at its own short rate.`),
  );
}
