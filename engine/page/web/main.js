// The heading, the faults and warnings, the book's risk, and the order of the page.
function totalsTiles() {
  const { totals, notices, summary, exposure } = data;
  const { book } = summary;
  const [total, bound] = totals.price;
  const isBook = totals.trades > 1;
  const tile = (name, figure, ...details) => [name, figure, html("small", {}, present(details).join(", "))];
  const inCurrency = (text) => present([text, totals.currency]).join(" ");
  const errorNote = bound === 0 ? "std error 0" : `std error ${isBook ? "at most " : ""}${errorText(bound)}`;
  const isPriced = totals.error < totals.trades;
  return definitions("tiles", [
    isPriced
      ? tile(
          isBook ? "Total value" : "Value",
          inCurrency(toError(total, bound)),
          errorNote,
          totals.error > 0 && failedText(totals.error),
        )
      : tile("Value", "none", "nothing was priced"),
    book["pnl.change"] &&
      book.failed + book.lacking_pnl < book.trades &&
      tile(
        data.today ? `P&L to ${timeText(summary.advance)}` : "P&L",
        inCurrency(moneyChange(book["pnl.change"])),
        `std error ${moneyError(book["pnl.change"])}`,
        book.failed + book.lacking_pnl > 0 && `without ${counted(book.failed + book.lacking_pnl, "trade")}`,
      ),
    ...book.levels
      .slice(-1)
      .map((level) =>
        tile(`VaR ${level.confidence}`, inCurrency(money(level.var)), `expected shortfall ${money(level.es)}`),
      ),
    summary.var?.message && tile("VaR", html("span", { class: "fault" }, "none"), "a row has failed"),
    exposure.count > exposure.failed &&
      tile(
        "CVA",
        inCurrency(money(exposure.cva)),
        `of ${counted(exposure.count - exposure.failed, "netting set")}`,
        exposure.failed > 0 && failedText(exposure.failed),
      ),
    book.theta && tile("Theta", inCurrency(moneyChange(book.theta)), "for a day"),
    tile(
      "Trades",
      whole(totals.trades),
      `${whole(totals.ok)} priced`,
      totals.expired > 0 && `${whole(totals.expired)} expired`,
      totals.error > 0 && `${whole(totals.error)} failed`,
    ),
    totals.scenarios.length > 0 && tile("Scenarios", whole(totals.scenarios.length), "for each trade"),
    notices.faults.count > 0 && tile("Faults", html("span", { class: "fault" }, whole(notices.faults.count))),
    notices.warnings.count > 0 && tile("Warnings", html("span", { class: "warning" }, whole(notices.warnings.count))),
  ]);
}

// A calibration has no totals.
function header(title, sections) {
  const { totals, run } = data;
  return html(
    "header",
    {},
    html("p", { class: "brand" }, totals ? "Lockstep pricing report" : "Lockstep calibration report"),
    html("h1", {}, title),
    html(
      "p",
      { class: "muted" },
      sentences(
        data.today && `Valued as of ${data.today}.`,
        `${totals ? "Priced" : "Fitted"} in ${significant(run.seconds, run.seconds < 100 ? 2 : 4)} s on ${run.device}.`,
      ),
    ),
    totals && totalsTiles(),
    html(
      "nav",
      {},
      sections.map((part) => html("a", { href: `#${part.id}` }, part.firstChild.textContent)),
    ),
  );
}

function noticeList(kind, { count, list }) {
  // A fault names its scenario itself.
  const draw = ({ text, rows, count: times }) => {
    const names = rows.map(([id, scenario]) => (scenario === "base" || kind === "fault" ? id : `${id} in ${scenario}`));
    const shown = names.join().length <= 50 ? names : names.slice(0, 1);
    return notice(
      kind,
      shown.join(", ") + (times > shown.length ? ` and ${whole(times - shown.length)} more` : ""),
      text,
    );
  };
  const left = count - sum(list.map((entry) => entry.count));
  return (
    count > 0 && [
      new Pages(list, 5, draw).elements,
      note(left > 0 && `The JSON and CSV results have ${counted(left, `more ${kind}`)}.`),
    ]
  );
}

function noticesSection() {
  const {
    notices: { faults, warnings },
    run,
  } = data;
  const content = present([
    noticeList("fault", faults),
    noticeList("warning", warnings),
    run.gpu_failure && notice("warning", "The GPU did not do all its work", run.gpu_failure),
  ]);
  return content.length > 0 && section("notices", faults.count > 0 ? "Faults and warnings" : "Warnings", content);
}

function bookSection() {
  const { trades, ok, error, greeks, scenarios } = data.totals;
  const hasSums = ok > 0 && (trades > 1 || data.summary.var);
  const panels = hasSums ? present([greeksPanels(greeks, true), scenarioPanels(scenarios, true)]) : [];
  return (
    panels.length > 0 &&
    section(
      "book",
      "Greeks and scenarios of the book",
      note(
        "Each figure is a sum over the trades that have it. The errors of the Greeks are summed too, so they are upper bounds.",
        error > 0 && `All are ${failedText(error)}.`,
      ),
      html("div", { class: "panels" }, panels),
    )
  );
}

const jobFile = data.run.files[0]?.name;
const fileName = jobFile === "<stdin>" ? "Job from standard input" : jobFile?.split("/").at(-1);
const jobName = data.run.title || (fileName && !/^<.*>$/.test(fileName) ? fileName : "Results");
const pricedSections = () => [
  pnlSection(),
  riskSection(),
  varSection(),
  exposureSection(),
  tagsSection(),
  noticesSection(),
  resultsSection(),
  bookSection(),
  tradesSection(),
];
const sections = present([data.totals && pricedSections(), fitsSection(), runSection()]);
document.title = `${jobName} – Lockstep report`;
document.body.append(header(jobName, sections), html("main", {}, sections));
