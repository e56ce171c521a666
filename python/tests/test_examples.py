"""The examples at small sizes, and that the manual shows them as they are."""

import re
from pathlib import Path

import numpy as np
import PIL.Image
from conftest import ROOT, Python

import rayfront

EXAMPLES = ROOT / "python" / "examples"


def test_dataset(python: Python, tmp_path: Path) -> None:
    result = python(EXAMPLES / "dataset.py", ".", "--views", 2, "--width", 64, "--spp", 2)
    assert result.returncode == 0, result.stderr
    view = np.load(tmp_path / "0001.npz")
    with PIL.Image.open(tmp_path / "0001.png") as picture:
        assert picture.size == (64, 48) and np.asarray(picture).std() > 10
    assert {0, 2, 4} <= set(np.unique(view["ids"])) and np.isfinite(view["flow"]).all()
    # The table is flat, so the matrices must put all its pixels at one height.
    rows, columns = np.nonzero(view["ids"] == 4)
    seen = np.linalg.solve(view["intrinsics"], [columns, rows, np.ones_like(rows)]) * view["depth"][rows, columns]
    heights = (np.linalg.inv(view["extrinsics"]) @ np.vstack([seen, np.ones_like(rows)]))[1]
    assert np.ptp(heights) < 1e-3 * np.median(view["depth"])


def test_lidar(python: Python, tmp_path: Path) -> None:
    result = python(EXAMPLES / "lidar.py", ".", "--scans", 2, "--beams", 8)
    assert result.returncode == 0, result.stderr
    for name, walker_x in [("0000.npy", 1.2), ("0001.npy", -1.2)]:
        returns = np.load(tmp_path / name)
        walker = returns[returns[:, 4] == returns[:, 4].max()]
        assert len(returns) > 7000 and len(walker) > 50 and np.abs(walker[:, 0] - walker_x).max() < 0.201


def test_bake_room(python: Python, tmp_path: Path) -> None:
    result = python(EXAMPLES / "bake_room.py", ".", "--size", 256, "--spp", 1)
    assert result.returncode == 0, result.stderr
    room = rayfront.Scene.load(tmp_path / "room.glb")
    assert "Floor" in room.objects
    lightmap = rayfront.Texture(tmp_path / "lightmap.exr").pixels[..., :3]
    assert lightmap.shape == (256, 256, 3) and lightmap.max() > 150 and np.median(lightmap) < 150


def test_the_manual_quotes_the_examples() -> None:
    manual = (ROOT / "docs" / "python.md").read_text()
    quotes = re.findall(r"examples/(\w+\.py)\)(?:(?!```).)*```python\n(.*?)```", manual, re.DOTALL)
    assert len(quotes) == len(list(EXAMPLES.glob("*.py")))
    for name, code in quotes:
        assert code in (EXAMPLES / name).read_text(), name
