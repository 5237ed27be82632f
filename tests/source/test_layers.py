"""The sources keep to the layers that docs/architecture.md lists."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
SUFFIXES = {".cpp", ".hpp", ".h", ".cu", ".cuh"}
MODEL_FOLDER = "models/NAME"


def listed_layers():
    """The folders in the first column of the page's table, in order."""
    table = (ROOT / "docs/architecture.md").read_text().split("## The layers")[1].split("\n## ")[0]
    cells = re.findall(r"^\| (`.*?) \|", table, re.MULTILINE)
    return [folder for cell in cells for folder in re.findall(r"`(\S+?)/`", cell)]


LAYERS = listed_layers()
TOP_FOLDERS = sorted({layer.split("/")[0] for layer in LAYERS})


def layer_of(path):
    folder = Path(path).parent.as_posix()
    if folder not in LAYERS and folder.startswith("models/"):
        return MODEL_FOLDER
    assert folder in LAYERS, f"{folder} is not among the layers"
    return folder


def includes():
    """Each source file, and each of the project's headers that it includes."""
    for file in (file for top in TOP_FOLDERS for file in (ROOT / top).rglob("*") if file.suffix in SUFFIXES):
        for header in re.findall(r'^#include "(.+)"', file.read_text(), re.MULTILINE):
            yield file.relative_to(ROOT), Path("include", header) if header.startswith("lockstep/") else Path(header)


INCLUDES = list(includes())


def test_every_layer_has_sources():
    assert {layer_of(file) for file, _ in INCLUDES} | {layer_of(header) for _, header in INCLUDES} == set(LAYERS)


def test_a_folder_includes_only_those_before_it():
    position = LAYERS.index
    assert [(f, h) for f, h in INCLUDES if position(layer_of(h)) > position(layer_of(f))] == []


def test_only_the_list_includes_a_models_folder():
    """Jumps and the short rate are no asset's model: they go with any. Stochastic local vol is made of two others."""
    from_outside = [(f, h) for f, h in INCLUDES if layer_of(h) == MODEL_FOLDER and h.parent != f.parent]
    parts = {("slv", "heston"), ("slv", "local_vol")}
    others = [
        f
        for f, h in from_outside
        if h.parent.name not in ("jumps", "hull_white") and (f.parent.name, h.parent.name) not in parts
    ]
    assert {file.as_posix() for file in others} == {"models/list.hpp"}


def test_commands_and_bindings_price_only_through_the_public_interface():
    outside = [(f, h) for f, h in INCLUDES if f.parts[0] in ("cli", "python") and h.parts[0] != f.parts[0]]
    assert {layer_of(header) for _, header in outside} <= {"include/lockstep", "engine/base"}


def without_fits(file):
    """The fit of a local vol is the engine's own, and serves any model that reads one."""
    return re.sub(r"\bLocalVol(Fit|Slopes)\b", "", file.read_text())


def test_the_engine_names_no_model_but_to_migrate_checkpoints():
    """A stand-in for an asset's model is Black-Scholes, a rate has one model, and the report lays out a surface."""
    steps = re.search(r"ProcessList<(.*?)>;", (ROOT / "models/list.hpp").read_text(), re.DOTALL)
    names = set(re.findall(r"(\w+)Step", steps[1])) - {"BlackScholes", "HullWhite"}
    assert "Heston" in names
    naming = {
        file.relative_to(ROOT).as_posix()
        for file in (ROOT / "engine").rglob("*")
        if file.suffix in SUFFIXES and any(name.lower() in without_fits(file).lower() for name in names)
    }
    assert naming == {"engine/checkpoint/migration.cpp", "engine/page/shapes_data.cpp"}
