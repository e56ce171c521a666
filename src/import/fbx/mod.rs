pub(super) fn import(
    _: &str,
    _: &[u8],
    _: &super::Resources,
    _: &super::Options,
) -> crate::Result<super::Imported> {
    Err(super::invalid(super::unknown_format()))
}
