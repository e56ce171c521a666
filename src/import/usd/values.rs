//! USD's values as plain numbers, and how they change with time.

use bytemuck::cast_slice;
use glam::{DAffine3, DMat4, DQuat, Vec3};
use half::f16;
use openusd::sdf::Value;

/// The numbers of a scalar, vector, matrix or quaternion, or of an array of those, in any precision.
/// A quaternion's real part comes first. Empty for any other value.
pub(super) fn doubles(value: &Value) -> Vec<f64> {
    numbers(value, |number| number)
}

pub(super) fn floats(value: &Value) -> Vec<f32> {
    numbers(value, |number| number as f32)
}

fn numbers<T>(value: &Value, convert: impl Fn(f64) -> T) -> Vec<T> {
    macro_rules! by_precision {
        ($($number:ty: $($one:ident $many:ident),+;)+) => {
            match value {
                $($(
                    Value::$one(one) => all::<$number, T>(cast_slice(&[*one]), convert),
                    Value::$many(many) => all::<$number, T>(cast_slice(many), convert),
                )+)+
                // Text layers give a whole number this type in a time sample.
 Value::Int64(number) => vec![convert(*number as f64)],
 Value::Bool(flag) => vec![convert(f64::from(*flag))],
                _ => Vec::new(),
            }
        };
    }
    fn all<N: Copy + Into<f64>, T>(numbers: &[N], convert: impl Fn(f64) -> T) -> Vec<T> {
        numbers.iter().map(|&number| convert(number.into())).collect()
    }
    by_precision! {
        f16: Half HalfVec, Vec2h Vec2hVec, Vec3h Vec3hVec, Vec4h Vec4hVec, Quath QuathVec;
        f32: Float FloatVec, Vec2f Vec2fVec, Vec3f Vec3fVec, Vec4f Vec4fVec, Quatf QuatfVec;
        f64: Double DoubleVec, Vec2d Vec2dVec, Vec3d Vec3dVec, Vec4d Vec4dVec, Quatd QuatdVec,
            Matrix4d Matrix4dVec;
        i32: Int IntVec;
    }
}

pub(super) fn vectors<const N: usize, T: From<[f32; N]>>(value: &Value) -> Vec<T> {
    floats(value).as_chunks().0.iter().map(|&vector| vector.into()).collect()
}

pub(super) fn points(value: Value) -> Vec<Vec3> {
    match value {
        Value::Vec3fVec(points) => bytemuck::cast_vec(points),
        other => vectors(&other),
    }
}

/// A negative number becomes one that is past the end of any array.
pub(super) fn indices(value: Value) -> Vec<u32> {
    match value {
        Value::IntVec(numbers) => bytemuck::cast_vec(numbers),
        Value::UintVec(numbers) => numbers,
        _ => Vec::new(),
    }
}

pub(super) fn matrices(numbers: &[f64]) -> Vec<DAffine3> {
    // USD's rows multiply from the left, so they are glam's columns.
    let matrix = |columns| DAffine3::from_mat4(DMat4::from_cols_array(columns));
    numbers.as_chunks().0.iter().map(matrix).collect()
}

pub(super) fn quaternion(&[w, x, y, z]: &[f64; 4]) -> DQuat {
    DQuat::from_vec4(glam::DVec4::new(x, y, z, w).normalize_or(glam::DVec4::W))
}

pub(super) fn text(value: Value) -> Option<String> {
    match value {
        Value::Token(token) => Some(token.to_string()),
        Value::String(text) => Some(text),
        _ => None,
    }
}

pub(super) fn texts(value: Value) -> Vec<String> {
    match value {
        Value::TokenVec(tokens) => tokens.iter().map(ToString::to_string).collect(),
        Value::StringVec(texts) => texts,
        _ => Vec::new(),
    }
}

/// The path of a file, from the root layer's folder.
pub(super) fn file(value: Value) -> Option<String> {
    let Value::AssetPath(path) = value else { return None };
    (!path.is_empty()).then(|| path.resolved_path().unwrap_or(path.as_str()).into())
}

/// The part of a stage's time that is played, in time codes.
#[derive(Clone, Copy)]
pub(super) struct Timeline {
    pub start: f64,
    /// Infinite if the stage does not say.
    pub end: f64,
    pub codes_per_second: f64,
}

impl Timeline {
    pub fn seconds(self, times: &[f64]) -> Vec<f32> {
        times.iter().map(|time| ((time - self.start) / self.codes_per_second) as f32).collect()
    }

    /// The times at which values with these samples must be keyed, beginning with the start.
    pub fn key_times(self, sampled: impl IntoIterator<Item = f64>) -> Vec<f64> {
        let within = sampled.into_iter().filter(|time| time.is_finite());
        let mut times = Vec::from_iter(within.map(|time| time.max(self.start).min(self.end)));
        times.push(self.start);
        times.sort_by(f64::total_cmp);
        times.dedup();
        times
    }
}

/// An attribute's numbers through time. It has one sample if it is constant, and none if it is absent.
#[derive(Default)]
pub(super) struct Samples {
    pub times: Vec<f64>,
    pub values: Vec<Vec<f64>>,
}

impl Samples {
    pub fn is_animated(&self) -> bool {
        self.times.len() > 1
    }

    /// The samples on either side of a time, and how far it lies from the first to the second.
    fn around(&self, time: f64) -> (&[f64], &[f64], f64) {
        let next = self.times.partition_point(|&other| other <= time);
        let Some(before) = self.values.get(next.saturating_sub(1)) else { return (&[], &[], 0.0) };
        match self.values.get(next).filter(|after| next > 0 && after.len() == before.len()) {
            Some(after) => {
                let span = self.times[next] - self.times[next - 1];
                (before, after, (time - self.times[next - 1]) / span)
            }
            None => (before, before, 0.0),
        }
    }

    pub fn at(&self, time: f64) -> Vec<f64> {
        let (before, after, share) = self.around(time);
        before.iter().zip(after).map(|(from, to)| from + (to - from) * share).collect()
    }

    pub fn quaternions_at(&self, time: f64) -> Vec<DQuat> {
        let (before, after, share) = self.around(time);
        let pairs = before.as_chunks().0.iter().zip(after.as_chunks().0);
        pairs.map(|(from, to)| quaternion(from).slerp(quaternion(to), share)).collect()
    }
}
