// What is needed to repeat the run.
const shownCharacters = 20000;
const printedCharacters = 6000;

function download(name, text) {
  const href = URL.createObjectURL(new Blob([text]));
  html("a", { href, download: name === "<stdin>" ? "job.yaml" : name.split("/").at(-1) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60e3);
}

function fileDetails({ name, bytes, sha256, text }) {
  if (text === undefined)
    return html("p", { class: "note file" }, html("b", {}, name), ` ${counted(bytes, "byte")}, SHA-256 ${sha256}`);
  // A file that was cut short, or is not UTF-8, cannot be given back as it was.
  const isWhole = new Blob([text]).size === bytes && !text.includes("\ufffd");
  const isCut = text.length > shownCharacters;
  return html(
    "details",
    { class: "file", open: text.length <= printedCharacters },
    html(
      "summary",
      {},
      html("b", {}, name === "<stdin>" ? "Standard input" : name),
      html("span", { class: "muted" }, counted(bytes, "byte")),
    ),
    html(
      "div",
      { class: "controls" },
      html("code", { class: "muted" }, `SHA-256 ${sha256}`),
      isWhole && html("button", { click: () => download(name, text) }, "Save this file"),
    ),
    html("pre", {}, isCut ? text.slice(0, text.lastIndexOf("\n", shownCharacters) + 1 || shownCharacters) : text),
    note(
      isCut && "Only the start is shown.",
      isWhole
        ? isCut && "Saving gives all of it."
        : "The page holds no exact copy, since the file is too long or is not UTF-8. The hash identifies it.",
    ),
  );
}

function runSection() {
  const { run, samplings } = data;
  const table = new Table(
    [
      { title: "Sampling", kind: "text", cell: samplingText },
      { title: "Paths", cell: ({ paths, tolerance }) => (tolerance > 0 ? "at most " : "") + whole(paths) },
      { title: "Steps a year", kind: "minor", cell: (sampling) => whole(sampling.steps_per_year) },
      { title: "Trades", cell: (sampling) => whole(sampling.trades) },
    ],
    samplings.list,
    { size: 10 },
  );
  return section(
    "run",
    "Repeating this run",
    definitions("facts", [
      run.command && ["Command", html("code", {}, run.command)],
      ["Version", `Lockstep ${run.version}, numerics ${run.numerics}`],
      ["Digest", html("code", {}, run.digest)],
      ["Ran on", run.device],
    ]),
    samplings.count > 0 && table.elements,
    note(
      samplings.count > samplings.list.length &&
        `These are the first ${samplings.list.length} of ${whole(samplings.count)} settings.`,
      "Any release with the same numerics number gives this digest for this job, on any machine.",
      run.files.length === 0 && "The job was built by a program, so it has no text.",
    ),
    run.files.map(fileDetails),
  );
}
