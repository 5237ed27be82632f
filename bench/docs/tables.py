"""The manual's tables. Each function gives a heading and then rows, and a page names it in a comment."""

import math
from collections.abc import Callable, Iterator

from figures import CPU_RACES, GPU_RACES, KERNELS, Figures, Race

Rows = Iterator[tuple[str | float, ...]]
TABLES: dict[str, Callable[[Figures], Rows]] = {}


def table(make: Callable[[Figures], Rows]) -> Callable[[Figures], Rows]:
    TABLES[make.__name__] = make
    return make


def races(f: Figures, entries: list[Race], unit: str, size: float) -> Rows:
    yield "Job", "ms", f"{unit} steps/s", "Peer", f"Its {unit} steps/s", "Ratio"
    for job, ours, peer, peers in entries:
        yield job, f(ours, "ms"), f(ours) / size, peer, f(peers) / size, f(ours) / f(peers)


@table
def machine(f: Figures) -> Rows:
    yield "Part", "Is"
    yield from f.machine.items()


@table
def gpu(f: Figures) -> Rows:
    return races(f, GPU_RACES, "G", 1e9)


@table
def cpu(f: Figures) -> Rows:
    return races(f, CPU_RACES, "M", 1e6)


@table
def limits(f: Figures) -> Rows:
    issue, fp64 = f("limit/gpu/fp32", "numbers"), f("limit/gpu/fp64", "numbers")
    yield (
        "Kernel",
        "Instructions a step",
        f"% of the issue limit, {issue / 1e12:.1f} T/s",
        "Of those, FP64",
        f"% of the FP64 limit, {fp64 / 1e12:.1f} T/s",
    )
    for job, name in KERNELS.items():
        total, wide = f(name, "instructions"), round(f(name, "fp64"), 1)
        yield job, total, 100 * total * f(name) / issue, wide, 100 * wide * f(name) / fp64


@table
def cold(f: Figures) -> Rows:
    yield "Job", "Empty kernel cache, ms", "Filled cache, ms"
    for job in ("european", "asian", "heston"):
        yield job.title(), f(f"first_run/{job}/empty_cache", "ms"), f(f"first_run/{job}/filled_cache", "ms")


@table
def cores(f: Figures) -> Rows:
    yield "The Asian on all cores", "Times one core"
    yield "Threads", f("asian/all_cores") / f("asian/one_core")
    ranks = [f(name, "pricing_seconds") for name in f.names("mpi/")] or [math.nan]
    yield "MPI ranks", ranks[0] / ranks[-1]
    yield "The Boost.Random loop, which shares nothing", f("asian/peer_boost_all_cores") / f(CPU_RACES[0].peers)


@table
def variants(f: Figures) -> Rows:
    yield "Job", "GPU, G steps/s", "One core, M steps/s"
    for job, name in {
        "Asian as a script": "asian_scripted",
        "A script of 40 statements on each of 252 dates": "long_script",
        "Asian, `philox`": "asian_philox",
        "Asian, `mt2203`": "asian_mt2203",
        "Asian, `sobol`": "asian_sobol",
        "Asian, `antithetic`": "asian_antithetic",
        "Asian, `control_variate`, with its pilot": "asian_control",
        "Asian, single precision": "asian_single",
        "Asian, 1,000 strikes at once": "asian_1000_strikes",
        "Heston call, `mt19937`": "heston_mt19937",
        "Heston call, single precision": "heston_single",
        "The Heston call's job under `slv`": "slv",
        "Asian under rough Bergomi": "rough_bergomi",
        "Worst-of autocallable on three smiles, daily for three years": "autocallable",
    }.items():
        yield job, f(f"{name}/gpu") / 1e9, f(f"{name}/one_core") / 1e6


@table
def rights(f: Figures) -> Rows:
    yield "Job", "GPU, ms", "One core, ms"
    for job, name in {
        "The note with an autocall": "note_autocalled",
        "The note with an issuer's call instead": "note_callable",
        "A Bermudan put": "bermudan",
        "The same as a script": "bermudan_scripted",
    }.items():
        yield job, f(f"{name}/gpu", "ms"), f(f"{name}/one_core", "ms")


@table
def rates(f: Figures) -> Rows:
    def both(name: str) -> tuple[float, float]:
        return f(f"{name}/gpu", "ms"), f(f"{name}/one_core", "ms")

    yield "Job", "GPU, ms", "One core, ms"
    yield "A ten-year Bermudan swaption, with training", *both("bermudan_swaption")
    yield "The note with known rates", *both("note_flat")
    yield "The same under random rates", *both("note_rates")

    def extra_normals(where: str) -> float:
        note, walked = f"note_flat/{where}", 0.56
        steps = f(note) * f(note, "ms") / 1000  # of three assets, to which the rate adds two normals
        return 1000 * walked * steps * 2 / 3 / f(f"normals/{where}/mrg32k3a", "numbers")

    yield "Drawing its extra normals alone", extra_normals("gpu"), extra_normals("one_core")


@table
def waits(f: Figures) -> Rows:
    def worst(where: str) -> float:
        return max((f(name, "worst_ms") for name in f.names("cancel/") if name.endswith(where)), default=math.nan)

    yield "Wait", "GPU, ms", "CPU, ms"
    yield "A European of 2^16 paths; one core", f("small_call/gpu", "ms"), f("small_call/one_core", "ms")
    yield "The whole command for that; all cores", "", f("command", "ms")
    american = (f(f"american_heston/{where}", "ms") for where in ("gpu", "one_core"))
    yield "An American put under Heston, with its rule; one core", *american
    yield "A cancellation, the longest of 40; all cores", worst("gpu"), worst("all_cores")
    yield "The STAC-A2 look-alike", f("stac_look_alike", "ms"), ""


@table
def calibration(f: Figures) -> Rows:
    yield "Fit", "Where", "ms", "QuantLib's ms", "Its ms over ours"
    for model in ("heston", "bates"):
        ours, peers = (f(f"fit_{model}/{who}", "ms") for who in ("one_core", "peer_quantlib"))
        yield f"{model.title()}, to 104 vols", "One core", ours, peers, peers / ours
    for count in (3000, 30_000):
        yield f"Local vol, to {count:,} bids and asks", "One core", f(f"fit_local_vol_{count}/one_core", "ms"), "", ""
    for place, where in {"One core": "one_core", "All cores": "all_cores", "GPU": "gpu"}.items():
        ours = f(f"leverage/{where}", "ms")
        peers = ours * f(f"leverage/{where}") / f("leverage/peer_quantlib")
        yield "Leverage, 2^17 particles of 252 steps", place, ours, peers, peers / ours


@table
def inputs(f: Figures) -> Rows:
    yield "Job", "Where", "Paths", "Derivatives", "Price, ms", "With `inputs`, ms", "Ratio"
    for job, start in {"Five-asset Heston basket Asian": "heston_basket", "Local-vol barrier": "local_vol"}.items():
        for name in f.names(start):
            _, where, paths, kind = name.split("/")
            if kind == "inputs":
                price, swept = f(name.replace("inputs", "price"), "ms"), f(name, "ms")
                place = "GPU" if where == "gpu" else "One core"
                yield job, place, paths, f"{f(name, 'greeks'):.0f}", price, swept, swept / price


@table
def books(f: Figures) -> Rows:
    yield "Trades", "Paths each", "Reading", "ms", "G steps/s", "Peak memory, MB"
    for name in f.names("book/"):
        trades, paths, *reads = name.split("/")[2:]
        count = f"{int(trades.removesuffix('_trades')):,}"
        peak = f(name, "peak_mb") if reads else ""
        yield count, paths, "Included" if reads else "Left out", f(name, "ms"), f(name) / 1e9, peak


@table
def desk(f: Figures) -> Rows:
    yield "Trades", "Results", "Warm, s", "An empty kernel cache adds, s", "Peak memory, MB"
    for trades in (500, 5000):
        for kind, results in {
            "prices": "Prices",
            "bumps": "With delta, gamma and vega",
            "inputs": "With `inputs`",
        }.items():
            name = f"desk/{trades}/{kind}"
            added = (f(name, "first_ms") - f(name, "ms")) / 1000 if trades == 500 else ""
            yield f"{trades:,}", results, f(name, "ms") / 1000, added, f(name, "peak_mb")


@table
def morning(f: Figures) -> Rows:
    yield "Job", "Trades", "Scenarios", "Warm, s", "Peak memory, MB"
    for label, name, trades, days in [
        ("The desk's book, with its rows", "desk/500/250", "500", "250"),
        ("Options, with `rows: false`", "options/2000/500", "2,000", "500"),
        ("Options, with `rows: false`", "options/20000/500", "20,000", "500"),
        ("Options, only read from CSV and checked", "read/options/20000", "20,000", ""),
        ("Options, only read from CSV and checked", "read/options/200000", "200,000", ""),
        ("The desk's book, likewise", "read/desk/20000", "20,000", ""),
        ("The desk's book, likewise", "read/desk/200000", "200,000", ""),
    ]:
        yield label, trades, days, f(f"morning/{name}", "ms") / 1000, f(f"morning/{name}", "peak_mb")


@table
def exposure(f: Figures) -> Rows:
    yield "On", "Trades", "Dates", "Paths", "Warm, s", "Million valuations a second", "Peak memory, MB"
    for where, label, dates, paths in [
        ("one_core", "One core", "40", "8,192"),
        ("all_cores", "All cores", "120", "65,536"),
        ("gpu", "GPU", "120", "65,536"),
    ]:
        for name in f.names(f"exposure/{where}/"):
            figures = f(name, "ms") / 1000, f(name, "steps") / 1e6, f(name, "peak_mb")
            yield label, f"{int(name.split('/')[-1]):,}", dates, paths, *figures


@table
def stocks(f: Figures) -> Rows:
    yield "Stocks", "Cores", "ms", "Peak memory, MB"
    for name in f.names("stocks/"):
        yield f"{int(name.split('/')[-1]):,}", f"{f(name, 'cores'):.0f}", f(name, "ms"), f(name, "peak_mb")


@table
def cpu_generators(f: Figures) -> Rows:
    yield "One core, millions a second", "Integers", "Normals"
    ours = {f"`{name}`": name for name in ("mrg32k3a", "philox", "mt19937", "mt2203", "sobol")}
    peers = {
        "Boost.Random `mt19937_64`, ziggurat": "peer_boost_mt19937_64",
        "Boost.Random `mt19937`, ziggurat": "peer_boost_mt19937",
        "libstdc++ `mt19937_64`, `normal_distribution`": "peer_std_mt19937_64",
        "GSL `mt19937`, ziggurat": "peer_gsl_mt19937",
        "cuRAND's Philox, on the host": "peer_curand_philox",
        "cuRAND's MRG32k3a, on the host": "peer_curand_mrg32k3a",
    }
    for label, name in (ours | peers).items():
        yield label, *(f(f"{kind}/one_core/{name}", "numbers") / 1e6 for kind in ("integers", "normals"))


@table
def gpu_generators(f: Figures) -> Rows:
    yield "GPU, billions a second", "Integers", "cuRAND's", "Normals", "cuRAND's"
    for label, where, words, ours, peer in [
        ("`mrg32k3a`, in registers", "gpu", "mrg32k3a", "mrg32k3a", "mrg32k3a"),
        ("`philox`, in registers", "gpu", "philox", "philox", "philox"),
        ("`mt19937`, to memory", "gpu_memory", "mt19937_shared/32", "mt19937", "mt19937"),
        ("`mt2203` beside MTGP32, to memory", "gpu_memory", "mt2203_warp", "mt2203", "mtgp32"),
        ("`sobol`, to memory", "gpu_memory", "sobol", "sobol", "sobol"),
    ]:
        names = [("integers", words), ("integers", f"peer_curand_{peer}")]
        names += [("normals", ours), ("normals", f"peer_curand_{peer}")]
        yield label, *(f(f"{kind}/{where}/{name}", "numbers") / 1e9 for kind, name in names)


@table
def twisters(f: Figures) -> Rows:
    sizes = (32, 64, 128, 224, 512, 1024)
    yield "Twister words, billions a second, by block size", *map(str, sizes)
    for family, blocks in (("mt19937", "2,048"), ("mt2203", "256")):
        for memory in ("shared", "global"):
            rates = (f(f"integers/gpu_memory/{family}_{memory}/{size}", "numbers") / 1e9 for size in sizes)
            yield f"`{family}`, {blocks} blocks, state in {memory} memory", *rates


@table
def bias(f: Figures) -> Rows:
    yield "First trade of", "Price", "Single less double", "Over the price", "Over the standard error"
    for name in f.names("bias/"):
        price, gap = f(name, "price"), f(name, "bias")
        sizes = (f"{x:.0e}" for x in (gap, gap / price, gap / f(name, "error")))
        yield f"`{name.removeprefix('bias/')}.yaml`", price, *sizes
