"""A ball of fur that rests on the ground, as a USD stage in millimetres.

Gravity and the ground look the same from every side, so one tuft for each latitude is copied all the way round.
"""

import numpy as np
from gltf import numbers
from mesh import Floats, floats, unit
from numpy.random import RandomState

SKIN_RADIUS, CENTRE_HEIGHT = 38, 63
LENGTH = 45
PROTOTYPES, TUFTS, STRANDS = 25, 175, 72
WIDTHS = [0.62, 0.58, 0.5, 0.36, 0.1]


def tuft(random: RandomState, latitude: float) -> Floats:
    """Points about the ball's centre, by strand. They grow from around this latitude on the side of +X."""
    middle = floats([np.cos(latitude), np.sin(latitude), 0])
    roots = unit(middle + 0.105 * random.normal(size=(STRANDS, 3)))
    is_stray = random.random_sample((STRANDS, 1)) < 0.18
    lengths = LENGTH * random.uniform(0.88, 1.1) * (random.uniform(0.7, 1.05, (STRANDS, 1)) + 0.14 * is_stray)
    comb = floats([0, -0.6, 0.55]) + 0.15 * random.normal(size=3)
    bends = comb + random.normal(size=(STRANDS, 3)) * np.where(is_stray, 0.3, 0.035)

    points = []
    for along in np.linspace(0, 1, len(WIDTHS)):
        headings = unit(roots + (middle - roots) * 0.78 * along * ~is_stray)
        points.append(headings * SKIN_RADIUS + unit(headings + bends * along) * lengths * along)
    strands = np.stack(points, axis=1)

    # What would pass through the ground splays out over it.
    heights = strands[..., 1] + CENTRE_HEIGHT
    lifts = 3 * np.logaddexp(0, (random.uniform(1.5, 4, (STRANDS, 1)) - heights) / 3)
    return floats(strands + lifts[..., None] * (unit(strands * [1, 0, 1]) * 0.7 + [0, 1, 0]))


def tuples(rows: Floats, digits: int) -> str:
    return "[" + ",".join("(" + ",".join(map(str, numbers(row, digits))) + ")" for row in rows) + "]"


def shades(random: RandomState) -> Floats:
    """A grey for each strand, since locks and single hairs differ in their pigment."""
    greys = random.uniform(0.55, 1) * (1 - 0.7 * random.random_sample(STRANDS) ** 2)
    return floats(np.repeat(greys[:, None], 3, axis=1))


def curves(name: str, strands: Floats, colours: Floats) -> str:
    return f"""
            def BasisCurves "{name}" (prepend apiSchemas = ["MaterialBindingAPI"])
            {{
                uniform token type = "cubic"
                uniform token basis = "catmullRom"
                uniform token wrap = "pinned"
                int[] curveVertexCounts = {[len(WIDTHS)] * STRANDS}
                point3f[] points = {tuples(strands.reshape(-1, 3), 1)}
                float[] widths = {WIDTHS * STRANDS} (interpolation = "vertex")
                color3f[] primvars:displayColor = {tuples(colours, 2)} (interpolation = "uniform")
                rel material:binding = </Pompom/Fur>
            }}"""


def material(name: str) -> str:
    return f"""def Material "{name}"
    {{
        token outputs:surface.connect = </Pompom/{name}/Surface.outputs:surface>
        def Shader "Surface"
        {{
            uniform token info:id = "UsdPreviewSurface"
            color3f inputs:diffuseColor.connect = </Pompom/{name}/Colour.outputs:result>
            token outputs:surface
        }}
        def Shader "Colour"
        {{
            uniform token info:id = "UsdPrimvarReader_float3"
            string inputs:varname = "displayColor"
            float3 outputs:result
        }}
    }}"""


def build() -> bytes:
    random = RandomState(2)
    latitudes = np.arcsin(2 * (np.arange(PROTOTYPES) + 0.5) / PROTOTYPES - 1)
    prototypes = [
        curves(f"Tuft{index}", tuft(random, latitude), shades(random)) for index, latitude in enumerate(latitudes)
    ]

    # A Fibonacci lattice. Each copy is tilted from its prototype's latitude to its own, and turned about Y.
    order = np.arange(TUFTS)
    indices = order * PROTOTYPES // TUFTS
    tilt = (np.arcsin(2 * (order + 0.5) / TUFTS - 1) - latitudes[indices]) / 2
    yaw = (order * np.pi * (3 - np.sqrt(5)) + 0.05 * random.normal(size=TUFTS)) / 2
    real, around = np.cos(yaw), np.sin(yaw)
    orientations = np.stack(
        [real * np.cos(tilt), around * np.sin(tilt), around * np.cos(tilt), real * np.sin(tilt)], -1
    )

    return f"""#usda 1.0
(
    defaultPrim = "Pompom"
    metersPerUnit = 0.001
    upAxis = "Y"
)

def Xform "Pompom"
{{
    double3 xformOp:translate = (0, {CENTRE_HEIGHT}, 0)
    uniform token[] xformOpOrder = ["xformOp:translate"]

    {material("Fur")}

    {material("Skin")}

    def Sphere "Ball" (prepend apiSchemas = ["MaterialBindingAPI"])
    {{
        double radius = {SKIN_RADIUS}
        color3f[] primvars:displayColor = [(1, 1, 1)]
        rel material:binding = </Pompom/Skin>
    }}

    def PointInstancer "Coat"
    {{
        rel prototypes = [{", ".join(f"</Pompom/Coat/Tufts/Tuft{index}>" for index in range(PROTOTYPES))}]
        int[] protoIndices = {indices.tolist()}
        point3f[] positions = {tuples(np.zeros((TUFTS, 3)), 0)}
        quath[] orientations = {tuples(orientations, 4)}

        def Scope "Tufts"
        {{{"".join(prototypes)}
        }}
    }}
}}
""".encode()
