"""Viewpoints, and their conversion to and from OpenCV's matrices."""

import dataclasses
import math
from collections.abc import Sequence
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from . import _arguments as check
from . import _native
from ._arguments import Doubles, Vector

OPENCV_AXES = np.diag([1.0, -1.0, -1.0, 1.0])
"""Between our camera axes and OpenCV's, in which +Y is down and +Z ahead."""


@dataclasses.dataclass(frozen=True, kw_only=True)
class Camera:
    """A viewpoint, which looks down its own -Z with +Y up. Make one with `look_at`, `from_pose` or `from_opencv`.

    Pixel coordinates are OpenCV's: x runs right and y down, and (0, 0) is the centre of the top left pixel.
    """

    position: Vector = (0.0, 0.0, 0.0)
    orientation: Vector = (0.0, 0.0, 0.0, 1.0)
    """The quaternion (x, y, z, w) from the camera's axes to the world's."""
    projection: Literal["perspective", "orthographic", "equirectangular"] = "perspective"
    fov: float = 40.0
    """The vertical field of view of a perspective camera, in degrees."""
    height: float = 1.0
    """The height of an orthographic view, in metres."""
    shift: Vector = (0.0, 0.0)
    """Slides the frame right and up by these fractions of its height."""
    pixel_aspect: float = 1.0
    """A pixel's width over its height: fy / fx."""
    skew: float = 0.0
    """The intrinsic matrix's skew over fy."""
    two_point: bool = False
    """Keeps verticals vertical, by levelling the camera and shifting its frame."""
    aperture: float = 0.0
    """The radius of the lens, for depth of field."""
    focus: float = 1.0
    """The distance that is sharp."""
    size: tuple[int, int] | None = None
    """The picture's width and height, wherever no other size is given."""
    name: str = ""
    relative_motion: Sequence[ArrayLike] = ()
    """For motion blur: its later poses, as 4x4 matrices in its own axes. `with_motion` takes them in the world's."""

    def __post_init__(self) -> None:
        orientation = check.shaped("orientation", self.orientation, (4,))
        length = check.positive("the length of orientation", np.linalg.norm(orientation))
        if not 0 < check.number("fov", self.fov) < 180:
            raise ValueError(f"fov must lie between 0 and 180 degrees, not {self.fov}")
        vars(self).update(
            position=check.vector("position", self.position),
            orientation=tuple((orientation if abs(length - 1) < 1e-12 else orientation / length).tolist()),
            projection=check.choice("projection", self.projection, ("perspective", "orthographic", "equirectangular")),
            fov=float(self.fov),
            height=check.positive("height", self.height),
            shift=check.vector("shift", self.shift, 2),
            pixel_aspect=check.number("pixel_aspect", self.pixel_aspect, 0.01, 100),
            skew=check.number("skew", self.skew, -100, 100),
            two_point=check.switch("two_point", self.two_point),
            aperture=check.number("aperture", self.aperture, 0),
            focus=check.positive("focus", self.focus),
            size=None if self.size is None else check.image_size("size", self.size),
            name=check.text("name", self.name),
            relative_motion=tuple(
                tuple(map(tuple, step))
                for step in check.affines("relative_motion", self.relative_motion).tolist()  # type: ignore[arg-type]
            ),
        )
        _native.as_rendered(self)

    @classmethod
    def look_at(cls, position: ArrayLike, target: ArrayLike, up: ArrayLike = (0, 1, 0), **fields: Any) -> Self:
        """A camera that looks at and focuses on `target`. Further keywords are its other fields, such as `fov`."""
        position = check.shaped("position", position, (3,))
        back = position - check.shaped("target", target, (3,))
        distance = check.positive("the distance from position to target", np.linalg.norm(back))
        back, up = back / distance, check.shaped("up", up, (3,))
        up = up / check.positive("the length of up", np.linalg.norm(up))
        # Looking along `up`, another axis takes its place.
        sides = (np.cross(axis, back) for axis in (up, np.array([0, 0, -1.0]), np.array([0, 1.0, 0])))
        right = next(side / np.linalg.norm(side) for side in sides if np.linalg.norm(side) > 1e-12)
        rotation = np.column_stack([right, np.cross(back, right), back])
        return cls(
            position=position, orientation=_native.quaternion(rotation.tolist()), **{"focus": distance, **fields}
        )

    @classmethod
    def from_pose(cls, pose: ArrayLike, **fields: Any) -> Self:
        """From a camera-to-world matrix with the axes of OpenGL, Blender and NeRF's data sets."""
        matrix = _rigid("pose", pose)
        return cls(position=matrix[:3, 3], orientation=_native.quaternion(matrix[:3, :3].tolist()), **fields)

    @classmethod
    def from_opencv(cls, intrinsics: ArrayLike, extrinsics: ArrayLike, size: ArrayLike, **fields: Any) -> Self:
        """From the 3x3 matrix K, the 3x4 or 4x4 world-to-camera matrix [R | t], and the (width, height) that K is for.

        There is no lens distortion.
        """
        width, height = check.image_size("size", size)
        (fx, skew, cx), (below, fy, cy), last = check.shaped("intrinsics", intrinsics, (3, 3))
        if not (fx > 0 and fy > 0 and np.allclose([below, *last], [0, 0, 0, 1])):
            raise ValueError("intrinsics must be [[fx, s, cx], [0, fy, cy], [0, 0, 1]], with fx and fy above 0")
        pose = np.linalg.inv(_rigid("extrinsics", extrinsics)) @ OPENCV_AXES
        lens = {
            "fov": math.degrees(2 * math.atan(height / 2 / fy)),
            "shift": ((width / 2 - cx - 0.5) / height, (cy + 0.5 - height / 2) / height),
            "pixel_aspect": fy / fx,
            "skew": skew / fy,
            "size": (width, height),
        }
        try:
            camera = cls.from_pose(pose, **lens)
        except ValueError as error:
            raise ValueError(f"intrinsics cannot be rendered at {width}x{height}: {error}") from None
        return camera.replace(**fields) if fields else camera

    def replace(self, **fields: Any) -> Self:
        """A copy with other values in these fields."""
        return dataclasses.replace(self, **fields)

    def with_motion(self, *later: "Camera | ArrayLike") -> Self:
        """A copy that is blurred by passing through these poses at even steps, the last as the shutter closes.

        Each is a camera, whose lens is ignored, or a matrix as for `from_pose`. With none, the copy stands still.
        """
        cameras = (
            each if isinstance(each, Camera) else Camera.from_pose(_rigid(f"later[{index}]", each))
            for index, each in enumerate(later)
        )
        back = np.linalg.inv(self._placed(self.orientation))
        return self.replace(relative_motion=[back @ each._placed(each.orientation) for each in cameras])

    @property
    def motion(self) -> Doubles:
        """Its later camera-to-world matrices while the shutter is open, of the shape (steps, 4, 4)."""
        return self._placed(self.orientation) @ np.array(self.relative_motion, np.float64).reshape(-1, 4, 4)

    @property
    def pose(self) -> Doubles:
        """The 4x4 camera-to-world matrix, with OpenGL's axes. A panorama's and a two-point view's is level."""
        return self._placed(_native.as_rendered(self)["orientation"])

    def _placed(self, orientation: Vector) -> Doubles:
        x, y, z, w = orientation
        cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
        matrix = check.affine("position", self.position)
        matrix[:3, :3] += 2 * (w * cross + cross @ cross)
        return matrix

    @property
    def extrinsics(self) -> Doubles:
        """OpenCV's 4x4 world-to-camera matrix."""
        rotation = (self.pose @ OPENCV_AXES)[:3, :3].T
        return check.affine("extrinsics", np.column_stack([rotation, -rotation @ np.asarray(self.position)]))

    def intrinsics(self, size: ArrayLike | None = None) -> Doubles:
        """OpenCV's 3x3 matrix K, for a picture of this (width, height)."""
        if self.projection != "perspective":
            raise ValueError(f"only a perspective camera has an intrinsic matrix, and this one is {self.projection}")
        return self._to_pixels(size)

    def rays(self, size: ArrayLike | None = None) -> tuple[Doubles, Doubles]:
        """The origins and the directions through the pixels' centres, each of the shape (height, width, 3).

        A direction is as long as makes a hit's t the depth that a render has there.
        """
        width, height = self._size(size)
        return self._rays_through(np.stack(np.meshgrid(np.arange(width), np.arange(height)), -1), size)

    def project(self, points: ArrayLike, size: ArrayLike | None = None) -> Doubles:
        """The pixel coordinates (..., 2) of points (..., 3). They are NaN for a point behind the camera."""
        return self._project_offsets(check.vectors("points", points, 3) - np.asarray(self.position), size)

    def _size(self, size: ArrayLike | None) -> tuple[int, int]:
        if size is not None:
            return check.image_size("size", size)
        if self.size is None:
            raise TypeError("size is needed, because this camera has none of its own")
        return self.size

    def _to_pixels(self, size: ArrayLike | None) -> Doubles:
        """From (x / z, y / z), from metres if it is orthographic, or from a panorama's angles."""
        width, height = self._size(size)
        right, up = _native.as_rendered(self)["shift"]
        cx, cy = width / 2 - right * height - 0.5, height / 2 + up * height - 0.5
        if self.projection == "equirectangular":
            return np.array([[width / math.tau, 0, cx], [0, height / math.pi, cy], [0, 0, 1]])
        fy = height / (self.height if self.projection == "orthographic" else 2 * math.tan(math.radians(self.fov) / 2))
        return np.array([[fy / self.pixel_aspect, self.skew * fy, cx], [0, fy, cy], [0, 0, 1]])

    def _rays_through(self, pixels: Doubles, size: ArrayLike | None) -> tuple[Doubles, Doubles]:
        inverse = np.linalg.inv(self._to_pixels(size))
        x, y = np.moveaxis(pixels @ inverse[:2, :2].T + inverse[:2, 2], -1, 0)
        zero, one = np.zeros_like(x), np.ones_like(x)
        if self.projection == "perspective":
            start, way = (zero, zero, zero), (x, y, one)
        elif self.projection == "orthographic":
            start, way = (x, y, zero), (zero, zero, one)
        else:
            start, way = (zero, zero, zero), (np.sin(x) * np.cos(y), np.sin(y), np.cos(x) * np.cos(y))
        rotation = self.extrinsics[:3, :3]
        return np.stack(start, -1) @ rotation + np.asarray(self.position), np.stack(way, -1) @ rotation

    def _project_offsets(self, offsets: Doubles, size: ArrayLike | None) -> Doubles:
        x, y, z = np.moveaxis(offsets @ self.extrinsics[:3, :3].T, -1, 0)
        if self.projection == "equirectangular":
            x, y = np.arctan2(x, z), np.arctan2(y, np.hypot(x, z))
        else:
            scale = np.where(z > 0, z if self.projection == "perspective" else 1, np.nan)
            x, y = x / scale, y / scale
        matrix = self._to_pixels(size)
        pixels: Doubles = np.stack([x, y], -1) @ matrix[:2, :2].T + matrix[:2, 2]
        return pixels


def _rigid(name: str, value: ArrayLike) -> Doubles:
    matrix = check.affine(name, check.shaped(name, value, (4, 4), (3, 4)))
    rotation = matrix[:3, :3]
    if not (np.allclose(rotation @ rotation.T, np.eye(3), atol=1e-3) and np.linalg.det(rotation) > 0):
        raise ValueError(f"{name} must only rotate and translate, and not scale, shear or mirror")
    return matrix
