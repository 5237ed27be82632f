// Elements, and the table that sorts and pages. A string only ever becomes a text node, so users' text stays text.
const present = (children) =>
  children.flat(Infinity).filter((child) => child instanceof Node || (child && typeof child === "string"));

function fillElement(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value);
  }
  for (const child of present(children)) element.append(child);
  return element;
}

const html = (tag, attributes = {}, ...children) => fillElement(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fillElement(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const sentences = (...parts) => present(parts).join(" ");
const note = (...parts) => present(parts).length > 0 && html("p", { class: "note" }, sentences(parts));
const section = (id, title, ...children) => html("section", { id }, html("h2", {}, title), children);
const panel = (kind, title, ...children) => html("div", { class: kind }, html("h3", {}, title), children);
const notice = (kind, subject, text) =>
  html("p", { class: `notice ${kind}` }, html("b", {}, subject), html("span", {}, text));

// `pairs` of a name and its content; those that are false are left out.
const definitions = (kind, pairs) =>
  html(
    "dl",
    { class: kind },
    pairs.filter(Boolean).map(([name, ...content]) => {
      const entry = [html("dt", {}, name), html("dd", {}, content)];
      return kind === "facts" ? entry : html("div", {}, entry);
    }),
  );

// Paper cannot be paged through, so it takes this many times the items of a screen.
const pagesOnPaper = 10;
let isPrinting = false;
addEventListener("beforeprint", () => (isPrinting = true));
addEventListener("afterprint", () => (isPrinting = false));

// Draws `size` of the items at a time, into `body`.
class Pages {
  constructor(items, size, draw, body = html("div")) {
    Object.assign(this, { size, draw, body, controls: html("div", { class: "controls pager" }) });
    this.show(items);
    for (const event of ["beforeprint", "afterprint"]) addEventListener(event, () => this.show(this.items, this.first));
  }

  show(items, first = 0) {
    Object.assign(this, { items, first });
    const end = Math.min(first + this.size * (isPrinting ? pagesOnPaper : 1), items.length);
    const button = (text, to, disabled) => html("button", { disabled, click: () => this.show(items, to) }, text);
    this.body.replaceChildren(...items.slice(first, end).map(this.draw));
    this.controls.replaceChildren();
    if (items.length === 0) this.controls.append(html("span", { class: "muted" }, "Nothing matches."));
    if (end - first === items.length) return;
    this.controls.append(
      html("span", { class: "muted" }, `${whole(first + 1)} to ${whole(end)} of ${whole(items.length)}`),
      button("Previous", first - this.size, first === 0),
      button("Next", end, end === items.length),
    );
  }

  get elements() {
    return [this.body, this.controls];
  }
}

const collator = new Intl.Collator("en", { numeric: true });

// A column has a `title`, a `cell(item)`, and may have a `key(item)` to sort by, a `style(item)` and a `kind`: "text"
// to align left, and "minor" to be left out on a phone. `footer` has cells by title.
class Table {
  constructor(columns, items, { size = 25, footer } = {}) {
    this.columns = columns.filter(Boolean);
    this.items = items;
    this.heads = this.columns.map((column) =>
      html(
        "th",
        { class: column.kind, scope: "col" },
        column.key ? html("button", { click: () => this.sortBy(column) }, column.title) : column.title,
      ),
    );
    const row = (content, style = () => undefined) =>
      html(
        "tr",
        {},
        this.columns.map((column) =>
          html("td", { class: column.kind, style: style(column) }, html("span", {}, content(column))),
        ),
      );
    const draw = (item) =>
      row(
        (column) => column.cell(item),
        (column) => column.style?.(item),
      );
    this.pages = new Pages(items, size, draw, html("tbody"));
    const foot =
      footer &&
      html(
        "tfoot",
        {},
        row((column) => footer[column.title]),
      );
    const table = html("table", {}, html("thead", {}, html("tr", {}, this.heads)), this.pages.body, foot);
    this.elements = [html("div", { class: "scroll" }, table), this.pages.controls];
  }

  sortBy(column) {
    this.direction = this.sorted === column ? -this.direction : column.kind?.includes("text") ? 1 : -1;
    this.sorted = column;
    for (const head of this.heads) head.removeAttribute("aria-sort");
    this.heads[this.columns.indexOf(column)].setAttribute("aria-sort", this.direction > 0 ? "ascending" : "descending");
    this.show(this.items);
  }

  // Items without a key come last, either way.
  show(items) {
    this.items = items;
    const compare = (a, b) => {
      const [x, y] = [a, b].map(this.sorted.key);
      if (x === undefined || y === undefined) return (x === undefined) - (y === undefined);
      return this.direction * (typeof x === "string" ? collator.compare(x, y) : x - y);
    };
    this.pages.show(this.sorted ? [...items].sort(compare) : items);
  }
}
