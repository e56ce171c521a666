//! Reads a skin's joints and inverse bind matrices.

use glam::{DAffine3, Mat4};

use super::container::Container;
use super::document::item;
use crate::animation::Skin;
use crate::error::{Result, require};
use crate::import::At;

pub(super) fn read(file: &Container, index: usize) -> Result<Skin> {
    let skin = item(&file.document.skins, "skin", index)?;
    let attempt = || {
        let binds =
            skin.inverse_bind_matrices.map(|accessor| file.vectors::<16, [f32; 16]>(accessor));
        let binds =
            binds.transpose()?.unwrap_or(vec![Mat4::IDENTITY.to_cols_array(); skin.joints.len()]);
        require!(!skin.joints.is_empty(), "it has no joints");
        require!(binds.len() >= skin.joints.len(), "it has fewer matrices than joints");
        let joint = |(&node, bind)| {
            item(&file.document.nodes, "node", node)?;
            Ok((node, DAffine3::from_mat4(Mat4::from_cols_array(bind).as_dmat4())))
        };
        Ok(Skin { joints: skin.joints.iter().zip(&binds).map(joint).collect::<Result<_>>()? })
    };
    attempt().at(format_args!("skins[{index}]"))
}
