// Signed figures, shaded by their size.
const largestSize = (values) => extent([0, ...values.filter(Number.isFinite).map(Math.abs)])[1];

// Blue for a gain and red for a loss, and never too dark for the text on it.
function shade(value, largest) {
  const depth = largest > 0 && Number.isFinite(value) ? (0.55 * Math.abs(value)) / largest : 0;
  return `background: rgba(${value < 0 ? "205, 70, 50" : "40, 115, 195"}, ${depth.toFixed(3)})`;
}

// `across` and `down` have a `title` and `labels`. cell(row, column) gives the `value`, its `error`, any `mark` to
// follow it and a `hint`; only a `mark` for a failure; or nothing. A large map shows its numbers on hover only.
function heatMap(across, down, largest, cell) {
  const isDense = across.labels.length > 16 || down.labels.length > 60;
  const every = (labels, most) => (isDense ? Math.ceil(labels.length / most) : 1);
  const heads = (labels, most, make) => {
    const span = every(labels, most);
    return labels.map((text, i) => i % span === 0 && make(text, Math.min(span, labels.length - i)));
  };
  const rowHeads = heads(down.labels, 20, (text, rowspan) => html("th", { rowspan, scope: "row" }, text));
  const draw = (row, column) => {
    const found = cell(row, column);
    if (!found) return html("td");
    const { value, error, mark = "", hint } = found;
    const where = present([
      down.title && `${down.title} ${down.labels[row]}`,
      `${across.title} ${across.labels[column]}`,
    ]).join(", ");
    if (value === undefined) return html("td", { class: "fault", title: `${where}: ${mark}` }, isDense ? "×" : mark);
    const isNoise = error > 0 && Math.abs(value) < 2 * error;
    return html(
      "td",
      {
        class: isNoise && "noise",
        style: shade(value, largest),
        title: sentences(`${where}: ${withError(value, error)}`, hint),
      },
      isDense
        ? mark
        : [signed(toError(value, error)) + mark, error !== 0 && html("small", {}, `± ${errorText(error)}`)],
    );
  };
  return html(
    "div",
    { class: "scroll" },
    html(
      "table",
      { class: isDense ? "heat dense" : "heat" },
      html(
        "thead",
        {},
        html("tr", {}, html("th"), html("th", { class: "across", colspan: across.labels.length }, across.title)),
        html(
          "tr",
          {},
          html("th", { class: "corner" }, down.title),
          heads(across.labels, 10, (text, colspan) => html("th", { colspan, scope: "col" }, text)),
        ),
      ),
      html(
        "tbody",
        {},
        rowHeads.map((head, row) =>
          html(
            "tr",
            {},
            head,
            across.labels.map((_, column) => draw(row, column)),
          ),
        ),
      ),
    ),
  );
}

const scaleNote = (largest) =>
  largest > 0 &&
  `Blue is up and red is down, deepest at ${significant(largest, 3)}. A grey figure is within two errors of 0.`;
