// The scenarios of one trade, or their sums over the book.
function moveText(moves, move) {
  const [factor, unit] = { spot: [100, "%"], dividends: [100, "%"], rate: [1e4, " bp"] }[moves] ?? [100, " pt"];
  const one = (x) => (moves === "vol scale" ? `×${significant(x, 10)}` : signed(significant(x * factor, 10)) + unit);
  if (typeof move === "string") return move;
  if (typeof move === "number") return one(move);
  const more = move.count - move.list.length;
  return move.list.map(([asset, x]) => `${asset} ${one(x)}`).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

const movesText = ({ moves }) =>
  Object.entries(moves)
    .map(([name, move]) => `${name} ${moveText(name, move)}`)
    .join("; ");
const failedText = (failed) => `without ${counted(failed, "trade")} that failed`;

// The last axis runs across and the one before it down. A third gives a map for each of its points.
function gridPanel({ scenario, outcomes }) {
  const axes = scenario.axes.map(({ moves, points }) => ({
    title: moves,
    labels: points.map((point) => moveText(moves, point)),
  }));
  const [across, down = { labels: [""] }, pages = { labels: [""] }] = axes.reverse();
  const largest = largestSize(outcomes.map((outcome) => outcome?.change));
  const draw = ([text, page]) =>
    html(
      "div",
      {},
      pages.title && html("h4", {}, `${pages.title} ${text}`),
      heatMap(across, down, largest, (row, column) => {
        const outcome = outcomes[(page * down.labels.length + row) * across.labels.length + column];
        if (!outcome) return { mark: "failed" };
        const { price, error, change, changeError, failed } = outcome;
        return {
          value: change,
          error: changeError,
          mark: failed ? "*" : "",
          hint: `(value ${toError(price, error)}${failed ? `, ${failedText(failed)}` : ""})`,
        };
      }),
    );
  const maps = new Pages(
    pages.labels.map((text, page) => [text, page]),
    9,
    draw,
    html("div", { class: "maps" }),
  );
  return panel(
    "scenario-grid",
    `Change in value: ${scenario.name}`,
    maps.elements,
    note(
      movesText(scenario) && `Each point also has ${movesText(scenario)}.`,
      scaleNote(largest),
      outcomes.some((outcome) => outcome?.failed) && "* Without the trades that failed there.",
    ),
  );
}

function listPanel(plain) {
  const largest = largestSize(plain.map(({ outcomes }) => outcomes[0]?.change));
  const rows = plain.map(({ scenario, outcomes }) => ({ scenario, ...outcomes[0] }));
  const table = new Table(
    [
      {
        title: "Scenario",
        kind: "text",
        key: (row) => row.scenario.name,
        cell: (row) => [
          row.scenario.name,
          row.failed > 0 && html("span", { class: "fault" }, ` (${failedText(row.failed)})`),
        ],
      },
      { title: "Moves", kind: "text minor", cell: (row) => movesText(row.scenario) || "none" },
      {
        title: "Value",
        kind: "minor",
        key: (row) => row.price,
        cell: (row) => ("price" in row ? toError(row.price, row.error) : html("span", { class: "fault" }, "failed")),
      },
      {
        title: "Change",
        key: (row) => row.change,
        cell: (row) => "price" in row && signed(toError(row.change, row.changeError)),
        style: (row) => shade(row.change, largest),
      },
      { title: "Std error", cell: (row) => "price" in row && errorText(row.changeError) },
    ],
    rows,
    { size: 20 },
  );
  return panel("scenario-list wide", "Scenarios", table.elements);
}

// `rows` has one for each scenario and each point of a grid; that of a trade that failed there is null.
function scenarioPanels(rows, isSum) {
  const all = rows.map(
    (row) =>
      row && {
        price: row[0],
        error: row[1],
        change: row[2],
        changeError: row[3],
        failed: isSum ? row[4] - data.totals.error : 0,
      },
  );
  let next = 0;
  const scenarios = data.scenarios.map((scenario) => {
    const size = scenario.axes.reduce((product, axis) => product * axis.points.length, 1);
    return { scenario, outcomes: all.slice(next, (next += size)) };
  });
  const [plain, grids] = [false, true].map((wanted) =>
    scenarios.filter(({ scenario }) => scenario.axes.length > 0 === wanted),
  );
  return [
    plain.length > 0 && listPanel(plain),
    grids.length > 0 &&
      html("div", { class: "wide" }, new Pages(grids, 6, gridPanel, html("div", { class: "maps" })).elements),
  ];
}
