//! Rays and hits as NumPy files.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Result, bail, ensure};
use npyz::{DType, Field, NpyFile, Order, WriteOptions, WriterBuilder};
use rayfront::glam::Vec3;
use rayfront::{Hit, Ray};

pub fn read_rays(path: &Path) -> Result<Vec<Ray>> {
    ensure!(std::fs::metadata(path)?.is_file(), "this is not a regular file");
    let bytes = std::fs::read(path)?;
    let file = NpyFile::new(bytes.as_slice())?;
    let (&[count, 8] | &[count @ 0]) = file.shape() else {
        bail!(
            "its shape is {:?}, but rays are (N, 8): origin, t_min, direction, t_max",
            file.shape()
        );
    };
    ensure!(count <= bytes.len() as u64 / 32, "it is cut off: its header promises {count} rays");
    let (count, order, dtype) = (count as usize, file.order(), file.dtype().descr());
    // NumPy makes float64 unless told otherwise.
    let values = match file.try_data::<f32>().map_err(NpyFile::try_data::<f64>) {
        Ok(singles) => singles.collect::<io::Result<Vec<f32>>>(),
        Err(Ok(doubles)) => doubles.map(|value| Ok(value? as f32)).collect(),
        Err(Err(_)) => bail!("its dtype is {dtype}, but rays are float32"),
    };
    let Ok(values) = values else { bail!("it is cut off: its header promises {count} rays") };
    let ray = |row: usize| {
        let at = |column: usize| {
            values[if order == Order::C { row * 8 + column } else { column * count + row }]
        };
        Ray::new(Vec3::new(at(0), at(1), at(2)), Vec3::new(at(4), at(5), at(6)))
            .within(at(3), at(7))
    };
    Ok((0..count).map(ray).collect())
}

pub fn write_hits(file: &mut impl Write, hits: &[Hit]) -> io::Result<()> {
    let fields =
        [("t", "<f4"), ("u", "<f4"), ("v", "<f4"), ("primitive", "<u4"), ("instance", "<u4")];
    let field = |(name, kind): (&str, &str)| {
        Ok(Field {
            name: name.into(),
            dtype: DType::Plain(kind.parse().map_err(io::Error::other)?),
        })
    };
    let dtype = DType::Record(fields.into_iter().map(field).collect::<io::Result<_>>()?);
    let shape = [hits.len() as u64];
    let file = WriteOptions::new_header_only()
        .dtype(dtype)
        .shape(&shape)
        .writer(file)
        .write_header_only()?;
    file.write_all(bytemuck::cast_slice(hits))
}

pub fn write_booleans(file: &mut impl Write, values: &[bool]) -> io::Result<()> {
    let mut writer = WriteOptions::<bool>::new()
        .default_dtype()
        .shape(&[values.len() as u64])
        .writer(file)
        .begin_nd()?;
    writer.extend(values.iter().copied())?;
    writer.finish()
}
