// The Greeks of one trade, or their sums over the book.
const errorTitle = (isSum) => (isSum ? "Std error, at most" : "Std error");

// Returns the Greeks that are not a surface's quotes, and the quotes of each surface by "row,column".
function splitSurfaces(greeks) {
  const surfaces = new Map();
  const others = greeks.filter(([name, input, value, error]) => {
    const found = name === "inputs" && /^market\.assets\.(.*)\.model\.surface\.vols\[(\d+)\]\[(\d+)\]$/s.exec(input);
    const surface = found && data.surfaces.find(({ asset }) => asset === found[1]);
    if (!surface) return true;
    if (!surfaces.has(surface)) surfaces.set(surface, new Map());
    surfaces.get(surface).set(`${found[2]},${found[3]}`, { value, error });
    return false;
  });
  return [others, surfaces];
}

function surfacePanel([{ asset, expiries, strikes }, quotes]) {
  const largest = largestSize([...quotes.values()].map(({ value }) => value));
  const rows = extent([...quotes.keys()].map((key) => parseInt(key)))[1] + 1;
  const map = heatMap(
    { title: "strike", labels: strikes.map((strike) => significant(strike)) },
    { title: "expiry", labels: expiries.slice(0, rows) },
    largest,
    (row, column) => quotes.get(`${row},${column}`),
  );
  return panel(
    "surface wide",
    `Vega by quote of ${asset}`,
    map,
    note(
      "For 1.00 of each implied vol.",
      rows < expiries.length && "Later expiries have no figures.",
      scaleNote(largest),
    ),
  );
}

function greeksPanels({ count, list }, isSum) {
  const [others, surfaces] = splitSurfaces(list);
  const table = (rows, hasNames) =>
    new Table(
      [
        hasNames && { title: "Greek", kind: "text", cell: ([name]) => name.replace("cross_", "cross-").replaceAll("_", " ") },
        {
          title: "Input",
          kind: "text",
          cell: ([, input]) => (hasNames ? input : input.replace(/^market\.(assets\.)?/, "")),
          key: ([, input]) => input,
        },
        { title: "Value", cell: ([, , value, error]) => toError(value, error), key: ([, , value]) => value },
        { title: errorTitle(isSum), cell: ([, , , error]) => errorText(error) },
      ],
      rows,
      { size: 20 },
    ).elements;
  const [bumped, inputs] = [false, true].map((wanted) => others.filter(([name]) => (name === "inputs") === wanted));
  return [
    bumped.length > 0 &&
      panel(
        "greeks",
        "Greeks",
        table(bumped, true),
        note(
          data.is_in_desk_units
            ? "Desk units: cash delta, gamma for 1%, vega for a point, rho for a basis point and theta for a day."
            : "Plain derivatives: for 1 of spot, 1.00 of vol or rate, and a year that passes.",
        ),
      ),
    inputs.length > 0 && panel("inputs", "Derivative by each input", table(inputs, false)),
    [...surfaces].map(surfacePanel),
    count > list.length &&
      html("div", { class: "wide" }, note(`These are the first ${whole(list.length)} of ${whole(count)} derivatives.`)),
  ];
}
