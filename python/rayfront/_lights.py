"""Lights that are not part of the geometry."""

import dataclasses
from typing import Any, Literal, Self

from numpy.typing import ArrayLike

from . import _arguments as check
from . import _native
from ._arguments import Colour, Path, Vector


@dataclasses.dataclass(frozen=True, kw_only=True)
class Visibility:
    """Where an object or a light shows. Queries ignore it."""

    camera: bool = True
    reflections: bool = True
    shadows: bool = True

    def __post_init__(self) -> None:
        vars(self).update({name: check.switch(name, value) for name, value in vars(self).items()})


@dataclasses.dataclass(frozen=True, kw_only=True)
class Light:
    """A lamp or a softbox. Make one with the methods named after the kinds, which also take the other fields."""

    kind: Literal["point", "spot", "directional", "rectangle", "disc"] = "point"
    intensity: Vector = (1.0, 1.0, 1.0)
    """Irradiance for a directional light, radiance for a softbox, and otherwise irradiance at one metre."""
    position: Vector = (0.0, 0.0, 0.0)
    direction: Vector = (0.0, -1.0, 0.0)
    """The way that it shines."""
    radius: float = 0.0
    """Of a point or spot light, for soft shadows."""
    angle: float = 0.0
    """The angular diameter of a directional light, in degrees. The sun's is 0.53."""
    cone: Vector = (0.0, 45.0)
    """The angles from a spot's axis at which it begins to fade and ends, in degrees."""
    size: Vector = (1.0, 1.0)
    """A softbox's width and height."""
    roll: float = 0.0
    """Turns a softbox or a profile about the direction, in degrees."""
    profile: _native.Profile | Path | None = None
    """An IES file, for a point or spot light."""
    visibility: Visibility = dataclasses.field(default_factory=Visibility)
    name: str = ""

    def __post_init__(self) -> None:
        if not isinstance(self.profile, _native.Profile | None):
            vars(self)["profile"] = _native.Profile.load(check.existing_path("profile", self.profile))
        vars(self).update(
            kind=check.choice("kind", self.kind, ("point", "spot", "directional", "rectangle", "disc")),
            intensity=check.colour("intensity", self.intensity),
            position=check.vector("position", self.position),
            direction=check.vector("direction", self.direction),
            radius=check.number("radius", self.radius, 0),
            angle=check.number("angle", self.angle, 0, 180.001),
            cone=tuple(check.number("cone", angle, 0, 180.001) for angle in check.vector("cone", self.cone, 2)),
            size=tuple(check.positive("size", side) for side in check.vector("size", self.size, 2)),
            roll=check.number("roll", self.roll),
            visibility=check.instance("visibility", self.visibility, Visibility),
            name=check.text("name", self.name),
        )
        if not any(self.direction):
            raise ValueError("direction is zero")

    @classmethod
    def point(cls, position: Vector, intensity: Colour, **fields: Any) -> Self:
        """Shines evenly. A white surface that faces it from a distance d shows intensity / (pi d^2)."""
        return cls(position=position, intensity=check.colour("intensity", intensity), **fields)

    @classmethod
    def spot(cls, position: Vector, look_at: ArrayLike, intensity: Colour, **fields: Any) -> Self:
        """Shines in a `cone`."""
        way = check.shaped("look_at", look_at, (3,)) - check.shaped("position", position, (3,))
        if not way.any():
            raise ValueError("look_at must differ from position")
        return cls.point(position, intensity, **{"kind": "spot", "direction": way, **fields})

    @classmethod
    def directional(cls, direction: Vector, intensity: Colour, **fields: Any) -> Self:
        """Shines along `direction`, as the sun does. A white surface that faces it shows intensity / pi."""
        return cls(kind="directional", direction=direction, intensity=check.colour("intensity", intensity), **fields)

    @classmethod
    def rectangle(cls, position: Vector, look_at: ArrayLike, size: Vector, intensity: Colour, **fields: Any) -> Self:
        """A softbox of this radiance, which the camera does not see."""
        usual = {"kind": "rectangle", "size": size, "visibility": Visibility(camera=False)}
        return cls.spot(position, look_at, intensity, **{**usual, **fields})

    @classmethod
    def disc(cls, position: Vector, look_at: ArrayLike, diameter: float, intensity: Colour, **fields: Any) -> Self:
        """As `rectangle`, but round."""
        return cls.rectangle(
            position, look_at, [check.positive("diameter", diameter)] * 2, intensity, kind="disc", **fields
        )

    def replace(self, **fields: Any) -> Self:
        """A copy with other values in these fields."""
        return dataclasses.replace(self, **fields)


def light_of(fields: dict[str, Any]) -> Light:
    """From what the extension returns."""
    return Light(**{**fields, "visibility": Visibility(**fields["visibility"])})
