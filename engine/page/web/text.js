// The page's data, and numbers and times as text.
const data = JSON.parse(document.getElementById("data").textContent);

const clamp = (x, low, high) => Math.min(Math.max(x, low), high);
const magnitude = (x) => Math.floor(Math.log10(Math.abs(x)));
const extent = (values) => values.reduce(([a, b], x) => [Math.min(a, x), Math.max(b, x)], [Infinity, -Infinity]);
const sum = (values) => values.reduce((a, b) => a + b, 0);

// Making a formatter takes far longer than using one.
const formatters = new Map();
function format(x, options) {
  const key = JSON.stringify(options);
  if (!formatters.has(key)) formatters.set(key, new Intl.NumberFormat("en-US", options));
  return formatters
    .get(key)
    .format(x)
    .replace(/^-(?=[0.]*$)/, "")
    .replace("E", "e")
    .replace(/^-/, "−");
}

const fixed = (x, decimals) => format(x, { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
const whole = (x) => fixed(x, 0);
const counted = (n, noun) => `${whole(n)} ${noun}${n === 1 ? "" : "s"}`;
const percent = (share) => `${fixed(100 * share, 1)}%`;
const isExtreme = (x) => x !== 0 && (Math.abs(x) >= 1e15 || Math.abs(x) < 1e-6);

// JSON has null for a number that is not finite.
function significant(x, digits = 8) {
  if (!Number.isFinite(x)) return "overflow";
  return format(x, { maximumSignificantDigits: digits, notation: isExtreme(x) ? "scientific" : "standard" });
}

// To the second digit of its error, and to no more digits than a sum of doubles deserves.
function toError(x, error) {
  if (!Number.isFinite(x) || !error) return significant(x, 10);
  const size = Math.max(Math.abs(x), error);
  const digits = Math.min(magnitude(size) - magnitude(error) + 2, 12);
  return isExtreme(size) ? significant(x, digits) : fixed(x, Math.max(digits - 1 - magnitude(size), 0));
}

const errorText = (error) => toError(error, error);
const withError = (x, error) => (error ? `${toError(x, error)} ± ${errorText(error)}` : toError(x, 0));
const interval = ({ price, error, margin }) => `${toError(price - margin, error)} to ${toError(price + margin, error)}`;
const signed = (text) => (/^[0-9]/.test(text) && /[1-9]/.test(text) ? `+${text}` : text);

// Times count Actual/365 from the valuation date.
const msPerYear = 365 * 86400e3;
const today = data.today && Date.parse(data.today);
const dateAt = (time) => new Date(today + (Math.round(time * 365) / 365) * msPerYear + 1);
const timeText = (time) => (data.today ? dateAt(time).toISOString().slice(0, 10) : `${significant(time, 4)} y`);
const whenText = (time) => `${data.today ? "on" : "at"} ${timeText(time)}`;

function samplingText({ generator, seed, replicates, antithetic, control_variate: control, single, tolerance }) {
  const parts = [
    generator,
    replicates > 1 && counted(replicates, "replicate"),
    `seed ${seed}`,
    antithetic && "antithetic pairs",
    control && "control variate on",
    single && "single precision",
    tolerance > 0 && `tolerance ${significant(tolerance)}`,
  ];
  return parts.filter(Boolean).join(", ");
}
