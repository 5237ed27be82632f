// The table of trades, and a card for each that opens on its charts and its risk.
const charted = (data.trades ?? []).filter((trade) => trade.charts).sort((a, b) => Math.abs(b.price) - Math.abs(a.price));
const cards = new Map();
const cardList = html("div");

const valueText = (trade) =>
  ({ ok: withError(trade.price, trade.error), expired: "expired", error: "failed" })[trade.status];

const isForeign = (trade) => trade.status === "ok" && (trade.currency ?? "") !== data.totals.currency;

const localText = ({ price, error, local_price: local, currency }) =>
  `${toError(local, price === 0 ? 0 : Math.abs((error * local) / price))} ${currency}`;

const tagsText = (trade) => Object.values(trade.tags ?? {}).join(", ");

function whyNoCharts(trade) {
  if (trade.status === "expired") return "Its last payment is past.";
  if (trade.status !== "ok" || trade.charts) return false;
  if (trade.is_certain) return "Nothing is left to chance, so the value is exact.";
  if (trade.risk?.exercise?.list[0].join() === "0,1")
    return "It is best exercised today, so no path adds to its value.";
  return `Only the ${charted.length} largest simulated trades have charts.`;
}

function cardContent(trade) {
  const { risk, charts, upper_bound: bound } = trade;
  const terms =
    trade.status === "ok" &&
    definitions("terms", [
      ["Quantity", significant(trade.quantity, 12)],
      ...Object.entries(trade.tags ?? {}),
      isForeign(trade) && ["Local value", localText(trade)],
      trade.error > 0 && ["95% interval", interval(trade)],
      trade.solved && ["Solved term", withError(...trade.solved)],
      trade.lower_bound && ["Lower bound", withError(...trade.lower_bound)],
      bound && ["Upper bound", withError(...bound)],
      trade.step_bias && ["Step bias", withError(...trade.step_bias)],
      !trade.is_certain && ["Paths", whole(trade.paths)],
      trade.sampling && ["Sampling", samplingText(trade.sampling)],
    ]);
  const panels = present([
    risk?.["pnl.steps.time"] && pnlCharts(risk, trade["pnl.change"]),
    charts && [convergenceChart(trade), charts.payoff && payoffChart(trade)],
    charts?.paths.lines.length > 0 && pathsChart(trade, !risk?.exercise && !charts.paths.discounts),
    charts?.paths.discounts && discountsChart(trade),
    risk?.exercise && exerciseChart(trade),
    risk?.greeks && greeksPanels(risk.greeks, false),
    risk?.scenarios && scenarioPanels(risk.scenarios, false),
  ]);
  return [
    terms,
    trade.message && notice("fault", "Fault", trade.message),
    (trade.warnings ?? []).map((warning) => notice("warning", "Warning", warning)),
    note(
      whyNoCharts(trade),
      trade.status === "ok" && !risk && "The page had no room for this trade's risk; the JSON and CSV results have it.",
    ),
    panels.length > 0 && html("div", { class: "panels" }, panels),
  ];
}

// Its content is made when it is first opened.
function cardOf(trade) {
  if (cards.has(trade)) return cards.get(trade);
  const element = html(
    "details",
    { class: "trade", toggle: () => element.open && open() },
    html(
      "summary",
      {},
      html("span", { class: "value" }, valueText(trade)),
      html("b", {}, trade.id),
      html("span", { class: "muted" }, present([trade.type, trade.on]).join(" on ")),
    ),
  );
  const open = () => {
    if (element.children.length === 1) element.append(html("div", {}, cardContent(trade)));
    element.open = true;
  };
  cardList.append(element);
  return cards.set(trade, { element, open }).get(trade);
}

function showTrade(trade) {
  const { element, open } = cardOf(trade);
  open();
  element.scrollIntoView();
}

function statusCell({ status, warnings, is_certain: isCertain }) {
  if (status === "error") return html("span", { class: "fault" }, "failed");
  if (warnings) return html("span", { class: "warning" }, counted(warnings.length, "warning"));
  return html("span", { class: "muted" }, isCertain ? "exact" : status);
}

function tradeColumns() {
  const ifPriced = (cell) => (trade) => trade.status === "ok" && cell(trade);
  const field = (title, name, kind, cell = (trade) => trade[name]) => ({
    title,
    kind,
    cell,
    key: (trade) => trade[name],
  });
  return [
    field("Trade", "id", "text", (trade) => html("button", { class: "link", click: () => showTrade(trade) }, trade.id)),
    field("Type", "type", "text minor"),
    field("Underlying", "on", "text minor"),
    data.trades.some(tagsText) && { title: "Tags", kind: "text minor", cell: tagsText, key: tagsText },
    field("Quantity", "quantity", "minor", (trade) => "quantity" in trade && significant(trade.quantity, 12)),
    field("Value", "price", undefined, (trade) => "price" in trade && toError(trade.price, trade.error)),
    field(
      "Std error",
      "error",
      undefined,
      ifPriced((trade) => errorText(trade.error)),
    ),
    data.summary.book["pnl.change"] && shadedCell("P&L", undefined, (trade) => trade["pnl.change"], data.trades),
    data.trades.some(isForeign) && field("Local value", "currency", "minor", (trade) => isForeign(trade) && localText(trade)),
    !data.summary.book["pnl.change"] && {
      title: "95% interval",
      kind: "minor",
      cell: (trade) => trade.error > 0 && interval(trade),
    },
    ...Object.entries({ solved: "Solved term", lower_bound: "Lower bound", upper_bound: "Upper bound" }).map(
      ([key, title]) =>
        data.trades.some((trade) => trade[key]) && {
          title,
          kind: "minor",
          cell: (trade) => trade[key] && withError(...trade[key]),
        },
    ),
    field(
      "Paths",
      "paths",
      "minor",
      ifPriced((trade) => !trade.is_certain && whole(trade.paths)),
    ),
    field("Status", "status", "text", statusCell),
  ];
}

function resultsSection() {
  const { trades, totals } = data;
  const [total, bound] = totals.price;
  const footer = totals.trades > 1 && {
    Trade: "Whole book",
    Value: toError(total, bound),
    "Std error": bound !== 0 && `≤ ${errorText(bound)}`,
  };
  const table = new Table(tradeColumns(), trades, { footer });
  const views = {
    "All trades": () => true,
    "With charts": (trade) => trade.charts,
    "With warnings": (trade) => trade.warnings,
    Failed: (trade) => trade.status === "error",
    Expired: (trade) => trade.status === "expired",
  };
  const filter = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    const matches = (text) => words.every((word) => text.includes(word));
    table.show(
      trades.filter(
        (trade) =>
          views[view.value](trade) && matches(sentences(trade.id, trade.type, trade.on, tagsText(trade)).toLowerCase()),
      ),
    );
  };
  const hint = "Filter by id, type, underlying or tag";
  const search = html("input", { type: "search", placeholder: hint, "aria-label": hint, input: filter });
  const view = html(
    "select",
    { "aria-label": "Which trades", change: filter },
    Object.keys(views).map((name) => html("option", {}, name)),
  );
  return section(
    "results",
    "Results",
    trades.length > 10 && html("div", { class: "controls" }, search, view),
    table.elements,
    note(
      "Values include quantity. Throughout, ± is one standard error.",
      totals.trades > 1 &&
        "Trades may share draws, so the total's error is given as the sum of theirs, which it cannot exceed.",
      trades.length < totals.trades &&
        `The table lists the ${whole(trades.length)} largest of ${whole(totals.trades)} trades.`,
    ),
  );
}

function tradesSection() {
  const isSmall = data.trades.length <= 12;
  const shown = isSmall ? data.trades : charted;
  shown
    .map(cardOf)
    .slice(0, shown.length <= 5 ? 5 : 2)
    .forEach(({ open }) => open());
  addEventListener("beforeprint", () => cards.forEach(({ open }) => open()));
  return section(
    "trades",
    "Trades",
    !isSmall &&
      note(
        charted.length > 0 && `Charts are drawn for the ${charted.length} largest simulated trades, by absolute value.`,
        "Choose any trade in the table to add its details here.",
      ),
    cardList,
  );
}
