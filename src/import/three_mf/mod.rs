pub(super) fn import(_: &[u8], _: &super::Options) -> crate::Result<super::Imported> {
    Err(super::invalid(super::unknown_format()))
}
