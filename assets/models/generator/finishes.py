"""The room's materials."""

import textures
from gltf import Json, Material, linear
from mesh import Mesh

WOOD_MAP, CLOTH_MAP = textures.wood(), textures.cloth()


def wood(name: str, colour: str, roughness: float = 0.42) -> Material:
    return Material(name, colour, roughness, colour_map=WOOD_MAP)


def cloth(name: str, colour: str) -> Material:
    sheen = {
        "sheenColorFactor": [round(0.3 * value + 0.03, 4) for value in linear(colour)],
        "sheenRoughnessFactor": 0.5,
    }
    extensions: dict[str, Json] = {"sheen": sheen, "specular": {"specularFactor": 0.1}}
    return Material(name, colour, 0.9, colour_map=CLOTH_MAP, extensions=extensions)


def translucent(name: str, colour: str, share: float, through: str, roughness: float = 0.9) -> Material:
    keys = {"diffuseTransmissionFactor": share, "diffuseTransmissionColorFactor": linear(through)}
    return Material(name, colour, roughness, extensions={"diffuse_transmission": keys})


def grained(mesh: Mesh, along: str = "x") -> Mesh:
    """Lays wood's grain along an axis. The slanted projection leaves no seam on any side."""
    u = [0.8 * (axis == along) for axis in "xyz"]
    return mesh.projected(u, [2.6 * (axis != along) for axis in "xyz"])


def woven(mesh: Mesh) -> Mesh:
    return mesh.box_mapped(0.2)


WALL = Material("Wall paint", "#ecedec", 0.85)
PANELLING = Material("Panelling", "#b9c6c4", 0.6)
CEILING = Material("Ceiling paint", "#f2f3f4", 0.9)
TRIM = Material("Trim", "#f1f1f0", 0.35)
PANE = Material("Window glass", roughness=0, extensions={"transmission": {"transmissionFactor": 1}})
FLOORBOARDS = [
    wood(f"Parquet {number}", colour, 0.33)
    for number, colour in enumerate(["#d8c3a8", "#ceb79a", "#dfcdb4", "#c7af92"], 1)
]
JOINT = Material("Parquet joints", "#4a3826", 0.9)
OAK = wood("Oak", "#cfae83")
WALNUT = wood("Walnut", "#8f6a4e", 0.36)
BRASS = Material("Brass", "#e6c585", 0.26, 1)
IRON = Material("Black steel", "#242424", 0.42)
MIRROR = Material("Mirror", "#f6f8f7", 0, 1)
LINEN = cloth("Linen", "#e4ded3")
RUST = cloth("Rust wool", "#ad6a4a")
OCHRE = cloth("Ochre wool", "#c9a465")
SLATE = cloth("Slate wool", "#5d7582")
RUG = Material("Rug", roughness=1, colour_map=textures.rug(), extensions={"specular": {"specularFactor": 0}})
CURTAIN = translucent("Curtain", "#f4f4f2", 0.5, "#f6f6f4")
SHADE = translucent("Lampshade", "#f4f2ee", 0.35, "#f6f1e6")
PORCELAIN = Material("Porcelain", "#ece9e2", 0.2)
TERRACOTTA = Material("Terracotta", "#ad7d62", 0.8)
STONEWARE = Material("Stoneware", "#35454a", 0.22)
STONE = Material("Stone", "#cbc6bc", 0.8)
SOIL = Material("Soil", "#2e241c", 1)
BARK = Material("Bark", "#5f4e3c", 0.8)
LEAF = translucent("Leaf", "#41613a", 0.15, "#769643", 0.35)
FOLIAGE = translucent("Foliage", "#4a5d3e", 0.15, "#6d8248")
BOOKS = Material("Books", roughness=0.55, colour_map=textures.spines())
MOUNT = Material("Mount", "#f3f1ec", 0.8)
PRINTS = [Material(f"Print {kind + 1}", roughness=0.7, colour_map=textures.art(kind)) for kind in range(4)]
