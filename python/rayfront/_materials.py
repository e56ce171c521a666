"""Materials, which follow glTF and its extensions, and their textures."""

import dataclasses
import math
import os
from collections.abc import Mapping
from typing import Any, Literal, Protocol, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments as check
from . import _native
from ._arguments import Colour, Path, Vector

Wrap: TypeAlias = Literal["repeat", "clamp", "mirror"]
BLACK, WHITE = (0.0, 0.0, 0.0), (1.0, 1.0, 1.0)
USUAL_GREY = (0.8, 0.8, 0.8)


class HasArrayInterface(Protocol):
    """A Pillow image, for example."""

    @property
    def __array_interface__(self) -> Mapping[str, Any]: ...


@dataclasses.dataclass(frozen=True)
class Texture:
    """An image, and how it lies on a surface. UV (0, 0) is its top left corner, as in glTF."""

    image: _native.Bitmap | Path | ArrayLike | HasArrayInterface
    """A file, a Pillow image, or an array of the shape (height, width) or (height, width, 1 to 4 channels).
    uint8 and uint16 are sRGB where they are colours. Floats are linear."""
    _: dataclasses.KW_ONLY
    uv_set: int = 0
    transform: ArrayLike = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0))
    """A 2x3 matrix that is applied to (u, v, 1)."""
    wrap: Wrap | tuple[Wrap, Wrap] = "repeat"
    nearest: bool = False
    """Whether magnified texels are hard squares."""

    def __post_init__(self) -> None:
        wraps = self.wrap if isinstance(self.wrap, tuple | list) and len(self.wrap) == 2 else [self.wrap] * 2
        vars(self).update(
            image=_bitmap(self.image),
            uv_set=check.whole("uv_set", self.uv_set, 0, 1),
            transform=tuple(map(tuple, check.shaped("transform", self.transform, (2, 3)).tolist())),
            wrap=tuple(check.choice("wrap", wrap, ("repeat", "clamp", "mirror")) for wrap in wraps),
            nearest=check.switch("nearest", self.nearest),
        )

    @property
    def pixels(self) -> NDArray[np.uint8]:
        """RGBA in 8 bits, of the shape (height, width, 4)."""
        (width, height), data = _bitmap(self.image).pixels()
        return np.frombuffer(data, np.uint8).reshape(height, width, 4)


def _bitmap(image: Any) -> _native.Bitmap:
    if isinstance(image, _native.Bitmap):
        return image
    if isinstance(image, str | os.PathLike):
        return _native.Bitmap.load(check.existing_path("image", image))
    # Pillow's palettes and other colour spaces would be misread as channels.
    if hasattr(image, "convert") and getattr(image, "mode", "F") not in ("F", "I;16"):
        image = image.convert("RGBA")
    array = check.numbers("image", image)
    array = array[..., None] if array.ndim == 2 else array
    if array.ndim != 3 or array.shape[2] > 4 or not array.size:
        raise ValueError(f"image must have the shape (height, width) or (height, width, 1 to 4), not {array.shape}")
    if array.dtype.kind in "fb":
        array, opaque = check.finite("image", array).astype(np.float32), 1
    elif array.dtype.kind == "u" and array.itemsize == 2:
        array, opaque = array.astype(np.uint16), 65535
    else:
        check.require_all("image", (array >= 0) & (array <= 255), "is a whole number outside 0 to 255")
        array, opaque = array.astype(np.uint8), 255
    height, width, channels = array.shape
    rgba = np.full((height, width, 4), opaque, array.dtype)
    rgba[..., :3] = array[..., : 3 if channels > 2 else 1]
    if channels in (2, 4):
        rgba[..., 3] = array[..., -1]
    return _native.Bitmap((width, height), rgba.tobytes())


@dataclasses.dataclass(frozen=True, kw_only=True)
class Medium:
    """What fills a closed surface. The default is clear."""

    colour: Vector = WHITE
    """What is left of white light after `distance`."""
    distance: float = math.inf
    albedo: Vector = BLACK
    """The share of the lost light that is scattered and not absorbed."""
    anisotropy: float = 0.0
    """-1 scatters back, 0 evenly and 1 forward."""

    def __post_init__(self) -> None:
        is_clear = isinstance(self.distance, float) and self.distance == math.inf
        vars(self).update(
            colour=check.colour("colour", self.colour),
            distance=math.inf if is_clear else check.positive("distance", self.distance),
            albedo=check.colour("albedo", self.albedo),
            anisotropy=check.number("anisotropy", self.anisotropy),
        )


@dataclasses.dataclass(frozen=True, kw_only=True)
class GridMedium:
    """What the grids of a volume mean."""

    density_scale: Colour = WHITE
    """The extinction in each metre of the world, where the density is 1."""
    albedo: Colour = USUAL_GREY
    """The share of the extinction that is scattered and not absorbed."""
    anisotropy: float = 0.0
    """-1 scatters back, 0 evenly and 1 forward."""
    emission_scale: Colour = WHITE
    """The radiance that each metre adds where the emission is 1. With only a temperature, that is at 1000 K, and it
    grows with the fourth power of the temperature."""
    temperature_scale: float = 1.0
    """The kelvins where the temperature is 1."""

    def __post_init__(self) -> None:
        vars(self).update(
            density_scale=check.colour("density_scale", self.density_scale),
            albedo=check.colour("albedo", self.albedo),
            anisotropy=check.number("anisotropy", self.anisotropy),
            emission_scale=check.colour("emission_scale", self.emission_scale),
            temperature_scale=check.number("temperature_scale", self.temperature_scale, 0),
        )

    def replace(self, **fields: Any) -> Self:
        """A copy with other values in these fields."""
        return dataclasses.replace(self, **fields)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Fibre:
    """Makes curves scatter light as hair does. Of the rest of the material they keep `base_colour`, which a mass of
    them then shows, `roughness`, which is along the fibre, and `ior`."""

    radial_roughness: float = 0.3
    """The roughness around the fibre. More looks softer."""
    tilt: float = 2.0
    """The angle of the cuticle's scales in degrees, which sets the two highlights apart."""

    def __post_init__(self) -> None:
        vars(self).update(
            radial_roughness=check.number("radial_roughness", self.radial_roughness),
            tilt=check.number("tilt", self.tilt),
        )

    def colour_of_melanin(self, eumelanin: float, pheomelanin: float = 0) -> tuple[float, ...]:
        """The `base_colour` that these pigments give. Eumelanin is about 0.3 in blond hair, 1.3 in brown and 8 in
        black. Pheomelanin makes it red."""
        pigments = check.number("eumelanin", eumelanin, 0), check.number("pheomelanin", pheomelanin, 0)
        return tuple(_native.colour_of_melanin(self, *pigments))

    def replace(self, **fields: Any) -> Self:
        """A copy with other values in these fields."""
        return dataclasses.replace(self, **fields)


NESTED: dict[str, type] = {"medium": Medium, "fibre": Fibre, "grid_medium": GridMedium}
"""The fields of a material that have fields of their own."""


@dataclasses.dataclass(frozen=True, kw_only=True, repr=False)
class Material:
    """How a surface reflects, transmits and emits. The default is a light grey, two-sided plastic."""

    name: str = ""
    base_colour: Vector = USUAL_GREY
    """If it is not given and there is a `base_colour` texture, it is white."""
    metallic: float = 0.0
    roughness: float = 0.5
    emission: Vector = BLACK
    ior: float = 1.5
    specular: float = 1.0
    """0 leaves a Lambertian surface."""
    specular_colour: Vector = WHITE
    transmission: float = 0.0
    medium: Medium | None = None
    """Without one, a surface that transmits is a thin sheet."""
    dispersion: float = 0.0
    diffuse_transmission: float = 0.0
    diffuse_transmission_colour: Vector = WHITE
    clearcoat: float = 0.0
    clearcoat_roughness: float = 0.0
    clearcoat_normal_scale: float = 1.0
    sheen_colour: Vector = BLACK
    sheen_roughness: float = 0.0
    anisotropy: float = 0.0
    anisotropy_rotation: float = 0.0
    """In degrees."""
    iridescence: float = 0.0
    iridescence_ior: float = 1.3
    iridescence_thickness: Vector = (100.0, 400.0)
    """The least and the greatest, in nanometres."""
    fibre: Fibre | None = None
    """Replaces the layers above on curves. Other surfaces ignore it."""
    grid_medium: GridMedium | None = None
    """All that a volume reads of its material. Without one it gets the default."""
    normal_scale: float = 1.0
    occlusion_strength: float = 1.0
    alpha: float = 1.0
    alpha_mode: Literal["opaque", "mask", "blend"] = "opaque"
    """Alpha counts only with "mask" or "blend"."""
    alpha_cutoff: float = 0.5
    double_sided: bool = True
    """If false, only the front emits, and the camera sees through the back."""
    one_sided_emission: bool = False
    unlit: bool = False
    shadow_catcher: bool = False
    textures: Mapping[str, Texture] = dataclasses.field(default_factory=dict, hash=False)
    """By slot, such as "base_colour", "metallic_roughness", "normal" or "emission". Each multiplies its fields."""

    def __post_init__(self) -> None:
        if not isinstance(self.textures, Mapping):
            raise TypeError(f"textures must be a dict of slots and textures, not {type(self.textures).__name__}")
        values = vars(self)
        values["textures"] = {
            check.text("a slot in textures", slot): texture if isinstance(texture, Texture) else Texture(texture)
            for slot, texture in self.textures.items()
        }
        if self.base_colour is USUAL_GREY and "base_colour" in self.textures:
            values["base_colour"] = WHITE
        for field in dataclasses.fields(self):
            name, value = field.name, values[field.name]
            if value is field.default:
                continue
            if isinstance(field.default, tuple):
                values[name] = check.colour(name, value) if len(field.default) == 3 else check.vector(name, value, 2)
            elif isinstance(field.default, bool):
                values[name] = check.switch(name, value)
            elif isinstance(field.default, float):
                values[name] = check.number(name, value)
        values["name"] = check.text("name", self.name)
        check.choice("alpha_mode", self.alpha_mode, ("opaque", "mask", "blend"))
        for name, kind in NESTED.items():
            if values[name] is not None:
                check.instance(name, values[name], kind)

    def __repr__(self) -> str:
        usual = vars(Material())
        changed = {name: value for name, value in vars(self).items() if not _is_same(value, usual[name])}
        return f"Material({', '.join(f'{name}={value!r}' for name, value in changed.items())})"

    @classmethod
    def matte(cls, colour: Colour, **fields: Any) -> Self:
        """A Lambertian surface."""
        return cls(**{"base_colour": check.colour("colour", colour), "roughness": 1.0, "specular": 0.0, **fields})

    @classmethod
    def metal(cls, colour: Colour, roughness: float = 0.2, **fields: Any) -> Self:
        """A metal, which at a roughness of 0 is a mirror."""
        return cls(**{"base_colour": check.colour("colour", colour), "metallic": 1.0, "roughness": roughness, **fields})

    @classmethod
    def glass(cls, ior: float = 1.5, roughness: float = 0.0, **fields: Any) -> Self:
        """Solid, clear glass."""
        clear = {"base_colour": WHITE, "transmission": 1.0, "medium": Medium()}
        return cls(**{**clear, "ior": ior, "roughness": roughness, **fields})

    @classmethod
    def lamp(cls, radiance: Colour, **fields: Any) -> Self:
        """A black surface that emits."""
        return cls.matte(0, emission=check.colour("radiance", radiance), **fields)

    @classmethod
    def hair(
        cls,
        colour: Colour | None = None,
        *,
        eumelanin: float | None = None,
        pheomelanin: float | None = None,
        radial_roughness: float = Fibre.radial_roughness,
        tilt: float = Fibre.tilt,
        **fields: Any,
    ) -> Self:
        """Hair or fur, for curves. It has a colour, or the pigments of `Fibre.colour_of_melanin`, or else is brown."""
        fibre = Fibre(radial_roughness=radial_roughness, tilt=tilt)
        has_pigments = eumelanin is not None or pheomelanin is not None
        if colour is None:
            pigments = (0 if each is None else each for each in (eumelanin, pheomelanin))
            colour = fibre.colour_of_melanin(*pigments) if has_pigments else fibre.colour_of_melanin(1.3)
        elif has_pigments:
            raise ValueError("hair takes either a colour, or eumelanin and pheomelanin")
        usual = {"base_colour": check.colour("colour", colour), "roughness": 0.3, "ior": 1.55, "fibre": fibre}
        return cls(**{**usual, **fields})

    @classmethod
    def smoke(cls, *, name: str = "", **medium: Any) -> Self:
        """Smoke, a cloud or fire, for volumes. Further keywords are the fields of `GridMedium`."""
        return cls.matte(USUAL_GREY, name=name, grid_medium=GridMedium(**medium))

    @staticmethod
    def preset(name: str, colour: Colour | None = None) -> "Material":
        """One of `preset_names`, such as "brushed-steel" or "car-paint"."""
        fields = _native.preset(check.text("name", name), None if colour is None else check.colour("colour", colour))
        if fields is None:
            raise ValueError(f"there is no material preset {name!r}{check.suggestion(name, _native.preset_names())}")
        return material_of(fields)

    @staticmethod
    def preset_names() -> list[str]:
        return _native.preset_names()

    def replace(self, **fields: Any) -> Self:
        """A copy with other values in these fields."""
        return dataclasses.replace(self, **fields)


def _is_same(value: Any, usual: Any) -> bool:
    """A material that has been in a scene has been rounded to float32."""
    return bool(np.allclose(value, usual, 1e-6, 0) if isinstance(usual, float | tuple) else value == usual)


def material_of(fields: dict[str, Any]) -> Material:
    """From what the extension returns."""
    textures = {slot: Texture(**texture) for slot, texture in fields["textures"].items()}
    nested = {name: fields[name] and kind(**fields[name]) for name, kind in NESTED.items()}
    return Material(**{**fields, **nested, "textures": textures})
