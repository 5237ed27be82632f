// How each asset's model meets its quotes, and its local vol and leverage.
const curveColours = ["blue", "green", "amber", "violet", "red"];
const volPoints = (vol) => fixed(100 * vol, vol < 0.001 ? 3 : 2);

// A quote is its strike, the model's vol, those of its bid and its ask, and whether it is stale.
function smileChart({ expiry, forward, count, quotes }, isRelative) {
  const level = (quote, vol) => (isRelative ? 100 * (vol - quote[1]) : vol);
  const trusted = quotes.filter((quote) => !quote[4]);
  const x = linearAxis("strike", [forward, ...quotes.map(([strike]) => strike)]);
  const levels = trusted.flatMap((quote) => quote.slice(1, 4).map((vol) => level(quote, vol)));
  const y = linearAxis(isRelative ? "vol points above the model" : "implied vol", levels, { isShare: !isRelative });
  const draw = ({ px, py, box, points }) => {
    const mark = (quote) => {
      const [strike, model, bid, ask, isStale] = quote;
      const [bottom, top] = [bid, ask].map((vol) => clamp(py(level(quote, vol)), box.top, box.bottom));
      const isMissed = bid < ask && (model < bid || model > ask);
      const quoted = bid < ask ? `${volPoints(bid)} to ${volPoints(ask)}` : volPoints(bid);
      const [width, height] = bid < ask && quotes.length > 40 ? [1.5, 1.5] : [4, 4];
      return svg(
        "rect",
        {
          class: `quote ${isStale ? "grey" : isMissed ? "red" : "amber"}`,
          x: px(strike) - width / 2,
          width,
          y: (top + bottom - Math.max(bottom - top, height)) / 2,
          height: Math.max(bottom - top, height),
        },
        tip(`${significant(strike)}: quoted ${quoted}, model ${volPoints(model)}${isStale ? ", stale" : ""}`),
      );
    };
    return [
      svg("line", { class: "axis dashed", x1: px(forward), x2: px(forward), y1: box.top, y2: box.bottom }),
      quotes.map(mark),
      svg("polyline", {
        class: "curve thin blue",
        points: points(trusted.map((quote) => [quote[0], level(quote, quote[1])])),
      }),
    ];
  };
  return chart(
    "smile",
    { title: `Expiry ${expiry}`, x, y, height: 220, draw },
    note(
      `${counted(count, "quote")}${count > quotes.length ? `, of which ${quotes.length} are drawn` : ""}.`,
      `Forward ${significant(forward, 6)}.`,
    ),
  );
}

// `column` is that of the curves' rows. A few expiries stand for all.
function curvesChart(kind, title, smiles, column) {
  const all = smiles.filter(({ curves }) => curves[0]?.length > column);
  if (all.length === 0) return false;
  const count = Math.min(all.length, curveColours.length);
  const shown = curveColours.slice(0, count).map((_, i) => all[Math.round((i * (all.length - 1)) / Math.max(count - 1, 1))]);
  const lines = shown.map(({ curves }) => curves.map((row) => [row[0], row[column]]));
  const x = linearAxis("standard deviations from the forward", lines.flat().map(([at]) => at), { pad: 0 });
  const y = linearAxis(kind.replace("-", " "), [0, ...lines.flat().map(([, value]) => value)], { isShare: column === 1, pad: 0.02 });
  const draw = ({ points }) =>
    lines.map((line, i) => svg("polyline", { class: `curve ${curveColours[i]}`, points: points(line) }));
  return chart(
    kind,
    { title, x, y, draw },
    legend(shown.map(({ expiry }, i) => [curveColours[i], expiry])),
    note("Just before each expiry."),
  );
}

function parameterPairs(model, fitted, prefix = "") {
  return Object.entries(model).flatMap(([key, value]) => {
    if (typeof value === "object") return parameterPairs(value, fitted, `${prefix}${key}.`);
    const text = typeof value === "number" ? significant(value, 6) : value;
    return [[prefix + key + (fitted.includes(prefix + key) ? " (fitted)" : ""), text]];
  });
}

function fitPanels(fit, showsWarnings) {
  let isRelative = false;
  const smiles = new Pages(fit.smiles, 6, (smile) => smileChart(smile, isRelative), html("div", { class: "smiles" }));
  const choose = (event) => {
    isRelative = event.target.selectedIndex === 1;
    smiles.show(fit.smiles, smiles.first);
  };
  const hasSpreads = fit.inside_spread !== null;
  return html(
    "div",
    { class: "fit" },
    html("h3", {}, fit.asset),
    definitions("terms", [
      ...parameterPairs(fit.model, fit.fitted),
      ["rms error", `${volPoints(fit.rms_error)} vol points`],
      ["largest error", `${volPoints(fit.max_error)} vol points`],
      hasSpreads && ["inside their spreads", percent(fit.inside_spread)],
    ]),
    showsWarnings && fit.warnings.map((text) => notice("warning", fit.asset, text)),
    html(
      "div",
      { class: "controls" },
      html(
        "select",
        { "aria-label": "What the smiles show", change: choose },
        html("option", {}, "Implied vols"),
        html("option", {}, "Distance from the model"),
      ),
      legend(
        [
          ["blue", "model"],
          ["amber", hasSpreads ? "bid to ask" : "quote"],
          hasSpreads && ["red", "the model is outside it"],
          fit.stale > 0 && ["grey", "stale"],
        ].filter(Boolean),
      ),
    ),
    smiles.elements,
    note(
      fit.expiries > fit.smiles.length && `These are the first ${fit.smiles.length} of ${whole(fit.expiries)} expiries.`,
      Object.entries(fit.dropped).map(([reason, count]) => `${counted(count, "row")} dropped, each since ${reason}.`),
      fit.ignored_columns.length > 0 && `Ignored columns: ${fit.ignored_columns.join(", ")}.`,
    ),
    html(
      "div",
      { class: "panels" },
      curvesChart("local-vol", "Local vol", fit.smiles, 1),
      curvesChart("leverage", "Leverage", fit.smiles, 2),
    ),
  );
}

// A pricing report has the warnings on the rows that they concern.
function fitsSection() {
  const { count, list, rates } = data.fits;
  const volText = ([expiry, vol]) => `${significant(1e4 * vol, 4)} bp up to ${expiry}`;
  return (
    count + rates.length > 0 &&
    section(
      "fits",
      "Fits to quotes",
      list.map((fit) => fitPanels(fit, !data.totals)),
      rates.map(([currency, vols]) =>
        note(`The Hull-White vol of ${currency} meets each of its swaptions: ${vols.map(volText).join(", ")}.`),
      ),
      note(count > list.length && `These are the first ${list.length} of ${whole(count)} assets.`),
    )
  );
}
