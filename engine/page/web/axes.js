// Axes with round ticks, and the frame that every chart is drawn in.
// An axis has a `title`, `share(value)` from 0 to 1 along it, and `ticks(most)`: pairs of a value and its text.
const glyphWidth = 6.4;

function roundStep(span, most) {
  const unit = 10 ** magnitude(span / most);
  return unit * [1, 2, 5, 10].find((times) => times * unit >= (span / most) * (1 - 1e-9));
}

function tickText(value, step, largest) {
  const digits = clamp(magnitude(largest) - magnitude(step * 1.001) + 1, 1, 15);
  if (value === 0) return "0";
  if (largest >= 1e15 || largest < 1e-4)
    return format(value, { notation: "scientific", maximumSignificantDigits: digits });
  if (largest >= 1e5 && digits <= 4) return format(value, { notation: "compact", maximumSignificantDigits: digits });
  return fixed(value, clamp(-magnitude(step * 1.001), 0, 20));
}

// It reaches `pad` of its span beyond the values. Values that differ only by rounding get room around them.
function linearAxis(title, values, { pad = 0.05, isShare = false } = {}) {
  let [low, high] = extent(values);
  const largest = Math.max(-low, high);
  const room = high - low > 1e-11 * largest ? pad * (high - low) : 0.01 * largest || 1;
  [low, high] = [low - room, high + room];
  const ticks = (most) => {
    const step = roundStep(high - low, most);
    const first = Math.ceil(low / step);
    const scale = isShare ? 100 : 1;
    return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step).map((value) => [
      value,
      tickText(scale * value, scale * step, scale * Math.max(-low, high)) + (isShare ? "%" : ""),
    ]);
  };
  const share = (value) => (value - low) / (high - low);
  return { title, low, high, ticks, share, isDrawable: Number.isFinite(high - low) && high - low > 1e-305 };
}

function logAxis(title, values) {
  const [low, high] = extent(values)
    .map(Math.log10)
    .map((x, end) => x + (end ? 0.04 : -0.04));
  const ticks = (most) => {
    const within = (multiples, every = 1) =>
      Array.from({ length: 14 }, (_, power) => (power % every ? [] : multiples.map((m) => m * 10 ** power)))
        .flat()
        .filter((x) => Math.log10(x) >= low && Math.log10(x) <= high);
    const choices = [within([1, 2, 3, 4, 6, 8]), within([1, 2, 5]), within([1, 3]), within([1]), within([1], 3)];
    const isRoomy = (choice) =>
      choice.slice(1).every((x, i) => Math.log10(x / choice[i]) > (0.8 * (high - low)) / most);
    const chosen = choices.find(isRoomy) ?? choices.at(-1);
    return (chosen.length > 0 ? chosen : extent(values)).map((x) => [x, format(x, { notation: "compact" })]);
  };
  return { title, ticks, share: (value) => (Math.log10(value) - low) / (high - low), isDrawable: true };
}

// With a valuation date, its ticks are days or the starts of months.
function timeAxis(times, pad = 0) {
  const axis = linearAxis("years from today", times, { pad });
  const days = (axis.high - axis.low) * 365;
  if (!data.today || days < 2) return axis;
  const ticks = (most) => {
    const dayStep = [1, 2, 7, 14].find((step) => days / step <= most);
    const monthStep = [1, 2, 3, 6, 12, 24, 60, 120, 240, 600].find((step) => days / 30.4 / step <= most + 1) ?? 1200;
    const parts = dayStep
      ? { day: "numeric", month: "short" }
      : { month: monthStep < 12 ? "short" : undefined, year: "numeric" };
    const start = new Date(today);
    const firstMonth = Math.floor((12 * start.getUTCFullYear() + start.getUTCMonth()) / monthStep) * monthStep;
    const instant = (i) =>
      dayStep ? today + i * dayStep * 86400e3 : Date.UTC(2000, firstMonth + i * monthStep - 24000);
    return Array.from({ length: most + 4 }, (_, i) => instant(i))
      .map((ms) => [(ms - today) / msPerYear, new Date(ms).toLocaleDateString("en-US", { ...parts, timeZone: "UTC" })])
      .filter(([time]) => time > axis.low - 1e-4 && time < axis.high + 1e-4);
  };
  return { ...axis, title: "date", ticks };
}

function drawFrame(width, { title, x, y, height = 250, top = 12, right = 14, draw }) {
  const yTicks = y.ticks(6);
  const widest = (ticks) => glyphWidth * Math.max(0, ...ticks.map(([, text]) => text.length));
  const box = { left: 28 + widest(yTicks), right: width - right, top, bottom: height - 38 };
  const px = (value) => box.left + x.share(value) * (box.right - box.left);
  const py = (value) => box.bottom - y.share(value) * (box.bottom - box.top);
  const room = clamp(Math.floor((box.right - box.left) / (widest(x.ticks(6)) + 22)), 2, 10);
  // One tick gives no scale.
  const xTicks = [room, room + 1, room + 3].map(x.ticks).find((ticks) => ticks.length > 1) ?? x.ticks(room);
  const text = (attributes, content) => svg("text", { "text-anchor": "middle", ...attributes }, content);
  return svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title },
    yTicks.map(([value, label]) => [
      svg("line", { class: "grid", x1: box.left, x2: box.right, y1: py(value), y2: py(value) }),
      text({ class: "y-tick", x: box.left - 6, y: py(value) + 4, "text-anchor": "end" }, label),
    ]),
    xTicks.map(([value, label]) => [
      svg("line", { class: "axis", x1: px(value), x2: px(value), y1: box.bottom, y2: box.bottom + 4 }),
      text({ class: "x-tick", x: px(value), y: box.bottom + 17 }, label),
    ]),
    svg("line", { class: "axis", x1: box.left, x2: box.right, y1: box.bottom, y2: box.bottom }),
    text({ x: (box.left + box.right) / 2, y: height - 4 }, x.title),
    text({ transform: `translate(10 ${(box.top + box.bottom) / 2}) rotate(-90)` }, y.title),
    draw({
      px,
      py,
      box,
      points: (pairs) => pairs.map(([a, b]) => `${px(a).toFixed(1)},${py(b).toFixed(1)}`).join(" "),
    }),
  );
}

// A chart is drawn again for each width, so that its text keeps its size. On paper it is scaled instead.
function chart(kind, plan, ...captions) {
  const figure = (content) => html("figure", { class: kind }, html("h3", {}, plan.title), content, captions);
  if (!plan.x.isDrawable || !plan.y.isDrawable) return figure(note("These numbers are too large or small to draw."));
  const paperWidth = kind.includes("wide") ? 860 : 420;
  const holder = html("div", {}, drawFrame(paperWidth, plan));
  const redraw = (width) => width > 0 && holder.replaceChildren(drawFrame(width, plan));
  // Within the observer's call, the new height would count as another resize.
  new ResizeObserver(() => requestAnimationFrame(() => redraw(holder.clientWidth))).observe(holder);
  addEventListener("beforeprint", () => redraw(paperWidth));
  addEventListener("afterprint", () => redraw(holder.clientWidth));
  return figure(holder);
}

const tip = (text) => svg("title", {}, text);
const label = (colour, x, y, text, anchor = "start") =>
  svg("text", { class: `label ${colour}`, x, y, "text-anchor": anchor }, text);
const legend = (entries) =>
  html(
    "div",
    { class: "legend" },
    entries.map(([colour, text]) => html("span", {}, html("i", { class: colour }), text)),
  );
